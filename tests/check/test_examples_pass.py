import shutil
import subprocess

import pytest

from tests.check.jobs import assert_silent
from tests.jobs.support import EXAMPLES
from tests.jobs.test_examples import ANSWERS, RUN_BY, header_commands


@pytest.mark.parametrize("name", [*ANSWERS, *(f"wordcount/mapper.{language}" for language in RUN_BY)])
def test_an_example_passes_in_silence(mrctl, name, tmp_path):
    shutil.copytree((EXAMPLES / name).parent, tmp_path, dirs_exist_ok=True)
    mapper = name.partition("/")[2]
    build, run = (
        [],
        ["run", "--mapper", mapper, "--reducer", mapper.replace("mapper", "reducer"), "--input", "text"],
    )
    if name in ANSWERS:
        build, run = header_commands(EXAMPLES / name)
    for command in build:
        subprocess.run(command, shell=True, check=True, cwd=tmp_path)

    assert_silent(mrctl("check", *run[1:]))


def test_the_ledger_needs_its_rule_for_records_and_the_python_program_passes(mrctl):
    ledger = ("check", "--mapper", "postings.py", "--input", "household.ledger")

    assert mrctl(*ledger, cwd=EXAMPLES / "ledger").stdout.startswith(b"split: ")
    assert_silent(mrctl(*ledger, "--records", r"start:\d{4}", cwd=EXAMPLES / "ledger"))
    assert_silent(mrctl("check", "python/wordcount.py", "--input", "wordcount/text", cwd=EXAMPLES))
