"""Jobs on tags, and on records that span lines."""

import gzip
import random
import shlex

import pytest

from tests.jobs.support import EXAMPLES, at_the_gate, clean, failed, fresh_name, ok, report, shell, write

LEDGER = EXAMPLES / "ledger"
DATED = r"start:\d{4}"
# Each tells the records that a script sees, one a line, and is what one would run on the plain file.
PARSERS = {
    "paragraph": """awk 'BEGIN { RS = "" } { gsub(/\\n/, "|"); print }'""",
    "start:@[0-9]": """awk '/^@[0-9]/ && NR > 1 { print "" } { printf "%s|", $0 } END { print "" }'""",
    "delimiter:;": """awk 'BEGIN { RS = ";" } { gsub(/\\n/, "|"); print }'""",
}


def made_up(seed, line_end):
    chance = random.Random(seed)
    lines = ["", "", "@1 head", " @2 inside", "é; and;; more", "x" * 150, "text"]
    return line_end.join(chance.choices(lines, k=120)).encode() + line_end.encode()


LF, CRLF = made_up(1, "\n"), b"\xef\xbb\xbf" + made_up(2, "\r\n")


@pytest.fixture
def prefix(either):
    """For the names of the test's tags."""
    yield (name := fresh_name())
    ok(either("data", "rm", "--prefix", name, "--force", "--yes"))


@pytest.mark.parametrize("rule", PARSERS)
def test_a_script_for_the_plain_file_works_on_any_cuts(mrctl, tmp_path, rule):
    write(tmp_path, {"a": LF, "b": CRLF, "c.gz": gzip.compress(CRLF)})

    result = mrctl("run", "--mapper", PARSERS[rule], "--records", rule, "--split-size", "100", "--input", ".")

    assert ok(result) == b"".join(shell(PARSERS[rule], clean(data)) for data in (LF, CRLF, CRLF))


def test_each_tag_is_cut_by_its_own_rule(either, prefix, tmp_path):
    cases = "".join(f"{shlex.quote(rule)}) {parser};;\n" for rule, parser in PARSERS.items())
    write(tmp_path, {"a": LF, "b": CRLF, "parse.sh": f'case "$MRCTL_RECORDS" in\n{cases}esac\n'})
    for number, rule in enumerate(PARSERS):
        packing = ["--no-compress"] if number else []
        ok(
            either(
                "data", "chunk", f"{prefix}:{number}", "a", "b", "--records", rule, "--size", "1KB", *packing
            )
        )

    result = either("run", "--mapper", "parse.sh", "--split-size", "100", "--input", f"tag://{prefix}:*")

    assert ok(result) == b"".join(
        shell(parser, clean(data)) for parser in PARSERS.values() for data in (LF, CRLF)
    )


def test_a_sample_and_a_file_are_whole_records(mrctl, tmp_path):
    records = [b"head %d\n" % n + b" body\n" * 7 + b"\n" for n in range(20_000)]
    image = b"\x89PNG\r\n\x1a\n\0\0\r"
    write(tmp_path, {"text": b"".join(records), "image": image, "crlf": b"a\r\nb"})
    whole = ["run", "--mapper", "wc -c", "--records", "file", "--split-size", "3", "--input", "image", "crlf"]

    sample = ok(
        mrctl("run", "--mapper", "cat", "--input", "text", "--records", "paragraph", "--sample", "50KB")
    )

    taken = [record + b"\n\n" for record in sample.split(b"\n\n")[:-1]]
    assert b"".join(taken) == sample
    assert set() < set(taken) < set(records)
    assert ok(mrctl(*whole)).split() == [b"%d" % len(image), b"4"]


def test_chunks_still_make_one_file(mrctl, tmp_path):
    text = b"name\n" + b"".join(b"a%d\nb%d\n\n" % (n, n) for n in range(10, 30))
    write(tmp_path, {"in.csv": text})
    ok(mrctl("data", "chunk", "t", "in.csv", "--size", "11"))

    def run(mapper, *options):
        return ok(mrctl("run", "--input", "tag://t", "--mapper", mapper, *options))

    assert run("cat", "--skip-header") == text.removeprefix(b"name\n")
    assert run("echo $map_input_file; cat", "--no-split") == b"tag://t/in.csv\n" + text
    assert run(PARSERS["paragraph"], "--records", "paragraph") == shell(PARSERS["paragraph"], text)
    starts = run('read -r line; echo "$MRCTL_INPUT_OFFSET:$line"').splitlines()
    assert len(starts) > 10
    for offset, _, line in (start.partition(b":") for start in starts):
        assert text[int(offset) :].startswith(line + b"\n")


def test_a_linked_path_is_read_by_the_rule_of_its_tag(mrctl, tmp_path):
    write(tmp_path, {"in": "a\nb\n\nc\nd\ne\n"})
    ok(mrctl("data", "tag", "t", "in", "--records", "paragraph"))

    result = mrctl("run", "--input", "tag://t", "--mapper", "wc -l", "--lines-per-map", "1")

    assert ok(result).split() == [b"3", b"3"]


def test_the_ledger_example(either, prefix):
    def run(*args):
        return ok(either(*args, cwd=LEDGER))

    run("data", "chunk", f"{prefix}:books", "household.ledger", "--records", DATED, "--size", "200")
    run(
        "run",
        "--mapper",
        "postings.py",
        "--input",
        f"tag://{prefix}:books",
        "--output",
        f"tag://{prefix}:rows",
    )
    rows = run("data", "cat", f"{prefix}:rows")
    spending = run(
        *("run", "--mapper", "spending.awk", "--combiner", "total.py", "--reducer", "total.py"),
        *("--input", f"tag://{prefix}:rows"),
    )

    assert rows == shell("python3 postings.py < household.ledger", cwd=LEDGER)
    assert b"2025-01-09\tCorner shop\tLiabilities:Credit Card\t-75.65\t$\n" in rows
    assert spending.decode().splitlines() == [
        "2025-01\tExpenses:Food:Eating Out\t$\t9.80",
        "2025-01\tExpenses:Food:Groceries\t$\t104.30",
        "2025-01\tExpenses:Household\t$\t12.45",
        "2025-01\tExpenses:Rent\t$\t1150.00",
        "2025-02\tExpenses:Food:Groceries\t$\t54.45",
        "2025-02\tExpenses:Rent\t$\t1150.00",
        "2025-02\tExpenses:Travel\t$\t15.00",
        "2025-02\tExpenses:Travel\tEUR\t36.00",
    ]


def test_the_ledger_example_refuses_books_that_do_not_balance(mrctl):
    books = b"2025-01-01 Shop\n  Expenses:Food  $2\n  Assets:Cash  -$1\n"

    assert "do not add up" in failed(mrctl("run", "--mapper", LEDGER / "postings.py", input=books))


def test_a_detached_job_keeps_its_input_from_gc_and_fills_its_tag(either, prefix, gate, tmp_path):
    write(tmp_path, {f"in/{n}": f"{n}\n" for n in range(5)})
    ok(either("data", "push", prefix, "in"))
    blobs = set(report(either, "data", "stat", prefix, "--blobs"))
    places = ["--input", f"tag://{prefix}", "--output", f"tag://{prefix}:out"]
    job = ok(either("run", "--mapper", gate.mapper, *places, "--detach")).decode().strip()
    at_the_gate(either, job)

    def collected(group):
        return {blob["path"] for blob in report(either, "data", "gc", "--grace", "0")[group]}

    ok(either("data", "rm", prefix))
    assert blobs <= collected("held")
    gate.open()

    assert report(either, "jobs", "wait", job)["output"] == f"tag://{prefix}:out"
    assert blobs <= collected("removed")
    ok(either("jobs", "purge", job))
    assert ok(either("data", "cat", f"{prefix}:out")) == b"0\n1\n2\n3\n4\n"


def test_a_tag_is_replaced_only_when_asked_and_only_by_a_whole_result(mrctl, tmp_path):
    write(tmp_path, {"in": "first\n"})
    job = ["run", "--input", "in", "--output", "tag://out", "--mapper"]
    ok(mrctl("data", "push", "pushed", "in"))
    ok(mrctl(*job, "cat", "--name", "copy"))
    write(tmp_path, {"in": "second\n"})

    assert "--overwrite" in failed(mrctl(*job, "cat"), 2)
    assert "which no job wrote" in failed(
        mrctl("jobs", "rerun", "--output", "tag://pushed", "--overwrite"), 2
    )
    failed(mrctl(*job, "cat; exit 3", "--overwrite"))
    assert gzip.decompress(ok(mrctl("data", "cat", "out", "--raw"))) == b"first\n"
    assert len(list(mrctl.home.glob("data/blobs/*"))) == 2

    ok(mrctl("jobs", "rerun", "copy", "--overwrite"))
    ok(mrctl("jobs", "rerun", "copy", "--output", "tag://out:2"))
    assert ok(mrctl("run", "--mapper", "cat", "--input", "tag://out*")) == b"second\n" * 2


def test_a_job_whose_tag_was_taken_keeps_its_result(mrctl, gate, tmp_path):
    write(tmp_path, {"in": "job\n"})
    job = ok(mrctl("run", "--mapper", gate.mapper, "--input", "in", "--output", "tag://t", "--detach"))
    job = job.decode().strip()
    ok(mrctl("data", "push", "t", "-", input=b"push\n"))
    gate.open()

    assert f"is whole, in tag://t:{job}" in failed(mrctl("jobs", "wait", job))
    assert ok(mrctl("data", "cat", "t", f"t:{job}")) == b"push\njob\n"


def test_jobs_read_a_tag_by_the_rule_that_it_shows(mrctl, tmp_path):
    write(tmp_path, {"in": "a\nb\n\nc\nd\ne\n"})
    sizes = ("run", "--mapper", "wc -l", "--lines-per-map", "1", "--input")
    ok(mrctl("data", "push", "whole", "in"))
    ok(mrctl("data", "chunk", "cut", "in", "--size", "2"))

    ok(mrctl("data", "tag", "whole", "--records", "paragraph"))
    cure = failed(mrctl("data", "tag", "cut", "--records", "paragraph"), 2).partition("anew: mrctl ")[2]
    ok(mrctl(*cure.split()))

    assert ok(mrctl(*sizes, "tag://whole")).split() == ok(mrctl(*sizes, "tag://cut")).split() == [b"3", b"3"]
    assert "added with: paragraph" in mrctl("data", "push", "whole", "in", "--records", "file").stderr
    assert (
        "added with: file, paragraph"
        in mrctl("data", "tag", "top", "tag://whole", "--records", "line").stderr
    )
    assert report(mrctl, "data", "stat", "whole")[0]["other_records"] == ["paragraph"]


def test_a_job_does_not_replace_a_tag_that_it_reads(mrctl):
    ok(mrctl("run", "--mapper", "cat", "--output", "tag://day:sum", input=b"a\nb\n"))
    ok(mrctl("data", "tag", "all", "tag://day:sum"))
    job = ("run", "--mapper", "head -1", "--output", "tag://day:sum", "--overwrite", "--input")

    for name in ("tag://day:sum", "tag://day:*", "tag://all"):
        assert "is also an input" in failed(mrctl(*job, name), 2)

    ok(mrctl("data", "cp", "day:sum", "before"))
    ok(mrctl(*job, "tag://before"))
    assert ok(mrctl("data", "cat", "before", "day:sum")) == b"a\nb\na\n"


@pytest.mark.parametrize("packing", [(), ("--no-compress",)])
def test_groups_of_lines_run_across_chunks(mrctl, tmp_path, packing):
    text = "".join(f"{number}\n" for number in range(1000))
    write(tmp_path, {"in": text})
    ok(mrctl("data", "chunk", "t", "in", "--size", "1KB", *packing))
    job = ("run", "--mapper", 'echo "$MRCTL_INPUT_OFFSET"; paste -s', "--lines-per-map", "150", "--input")

    assert ok(mrctl(*job, "tag://t")) == ok(mrctl(*job, "in"))


def test_additions_leave_the_rules_and_links_of_a_tag(mrctl, tmp_path):
    write(tmp_path, {"live/a": "a\nb\n\nc\n", "live/_b": "hidden\n", "own": "1\n2\n3\n"})
    sizes = ("run", "--mapper", "wc -l", "--lines-per-map", "1", "--input")
    ok(mrctl("data", "tag", "t", "live", "--records", "paragraph"))
    ok(mrctl("data", "chunk", "t", "own", "--records", "line", "--size", "2"))
    assert ok(mrctl(*sizes, "tag://t")).split() == [b"3", b"1", b"1", b"1", b"1"]

    ok(mrctl("data", "chunk", "t", "tag://t", "--update", "--records", "file"))
    write(tmp_path, {"live/c": "d\ne\n"})
    done = mrctl(*sizes, "tag://t")
    assert (ok(done).split(), "live/_b" in done.stderr) == ([b"3", b"1", b"2", b"3"], True)

    for source in ("own", "tag://t", "own"):
        ok(mrctl("data", "push", "plain", source))
    assert report(mrctl, "data", "stat", "plain")[0]["entries"][-1]["records"] == ""
    (tmp_path / "live/d").symlink_to("nowhere")
    assert "live/d: it is a broken link" in failed(mrctl("data", "cat", "t"), 2)
