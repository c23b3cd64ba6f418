"""What becomes of a jar's options, arguments and files, before any cluster is asked."""

import pytest

from mrctl.jar.arguments import inputs_by_place, with_places
from mrctl.jar.options import check_options, settings_of
from mrctl.jar.staging import NamedStaging
from mrctl.job.spec import JobSpec
from mrctl.storage.local import LocalStore
from mrctl.task.plan import Source
from mrctl.units import GB, MB
from mrctl_cluster.errors import UsageError
from tests.jobs.support import failed, write


def spec(**fields):
    return JobSpec(cwd="/", jar="job.jar", **fields)


def test_this_machine_runs_no_jar(mrctl):
    assert "a jar needs Hadoop" in failed(mrctl("run", "--jar", "job.jar", input=b"a\n"), 2)


@pytest.mark.parametrize(
    ("option", "fields"),
    [
        ("--sort", {"sort": "-k2"}),
        ("--key-fields", {"key_fields": 2}),
        ("--separator", {"separator": ","}),
        ("--skip-header", {"skip_header": True}),
        ("--lines-per-map", {"lines_per_map": 1}),
        ("--records", {"records": "paragraph"}),
        ("--env", {"env": {"A": "b"}}),
        ("-D mapreduce.framework.name", {"settings": {"mapreduce.framework.name": "local"}}),
    ],
)
def test_an_option_that_cannot_apply_is_refused_by_name(option, fields):
    with pytest.raises(UsageError, match=f"^{option} "):
        check_options(spec(**fields))


def test_options_become_properties_and_a_property_wins():
    job = spec(reducers="auto", memory=4 * GB, timeout_s=5, settings={"mapreduce.map.memory.mb": "9"})

    assert settings_of(job, GB) == {
        "mapreduce.job.reduces": "4",
        "mapreduce.task.timeout": "5000",
        "mapreduce.map.memory.mb": "9",
        "mapreduce.reduce.memory.mb": "5120",
    }


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("", "{input} {output}"),
        ("-skip x", "{input} {output} -skip x"),
        ("-D a=b -Dc=d 5", "-D a=b -Dc=d {input} {output} 5"),
        ("grep {input} --out={output} a{2}", "grep {input} --out={output} a{2}"),
        ("teragen 10 {output}", "teragen 10 {output}"),
    ],
)
def test_the_paths_find_their_place_among_the_arguments(given, expected):
    assert with_places(given.split()) == expected.split()


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("{input}", "have no {output}"),
        ("{output}", "leave out the input a"),
        ("{input1} {output}", "leave out the input b"),
        ("{input} {input3} {output}", "no --input goes with {input3}"),
        ("-libjars x.jar", "on the gateway"),
    ],
)
def test_arguments_that_would_lose_something_are_refused(given, expected):
    with pytest.raises(UsageError) as caught:
        inputs_by_place(spec(inputs=("a", "b")), with_places(given.split()))

    assert expected in caught.value.what


def test_only_what_changed_is_staged_again_and_strays_are_removed(tmp_path):
    write(tmp_path / "books", {"large": bytes(32 * MB), "small": "a"})

    def stage():
        paths = sorted((tmp_path / "books").iterdir())
        sources = [Source(f"file://{path}", path.name, str(path), path.stat().st_size) for path in paths]
        staging = NamedStaging({"input": sources}, LocalStore(), str(tmp_path / "staged"))
        missing = staging.survey(lambda count: None)
        staging.upload(lambda count: None)
        files = (path for folder in staging.patterns("input") for path in (tmp_path / folder).iterdir())
        return missing, {path.name: path for path in files}

    missing, staged = stage()
    assert missing == 32 * MB + 1
    write(staged["large"].parent, {"temp/part-00000": "an earlier job's"})
    assert stage() == (0, staged)
    write(tmp_path / "books", {"small": "b"})
    missing, changed = stage()
    assert (missing, changed["large"], changed["small"].read_text()) == (1, staged["large"], "b")
