import json


def test_side_results_are_joined_in_input_order_and_reach_the_reducers(either, tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.txt").write_text(f"{name}\n")
    mapper = 'tee "$MRCTL_OOB/seen é" && printf "\\0\\377" > "$MRCTL_OOB/binary"'
    reducer = 'cat > "$MRCTL_OOB/seen é"; tr -d "\\n" < "$MRCTL_OOB_IN/seen é"; echo'
    done = either(
        "run", "--mapper", mapper, "--reducer", reducer, "--input", "c.txt", "a.txt", "b.txt",
        "--lines-per-map", "1",
    )  # fmt: skip
    assert done.stdout == b"cab\n", done.stderr
    assert json.loads(either("jobs", "oob", "--json").stdout) == [
        {"name": "binary", "size": 6},
        {"name": "seen é", "size": 12},
    ]
    assert either("jobs", "oob", "@", "seen é").stdout == b"c\na\nb\na\nb\nc\n"
    assert either("jobs", "oob", "@", "binary").stdout == b"\0\xff" * 3
    missing = either("jobs", "oob", "@", "../job.json")
    assert (missing.returncode, missing.stdout) == (2, b"")
    assert "has no side result named ../job.json" in missing.stderr


def test_the_whole_spec_and_the_places_of_a_result(either, tmp_path):
    job = ["--mapper", "cat", "--reducer", "cat", "--reducers", "2", "--env", "KEY=secret", "--output", "out"]
    assert either("run", *job, input=b"a\n").returncode == 0

    parts = sorted(tmp_path.glob("out/part-*"))
    assert either("jobs", "results", "--places").stdout.decode().split() == list(map(str, parts))
    assert sorted(part["size"] for part in json.loads(either("jobs", "results", "--json").stdout)) == [0, 2]
    for flags, value in (([], "(hidden)"), (["--with-env"], "secret")):
        spec = json.loads(either("jobs", "show", "--json", *flags).stdout)["spec"]
        assert (spec["env"], spec["reducers"]) == ({"KEY": value}, 2)
