"""The examples of docs/python-api.md do what the page shows."""

import re

from tests.conftest import CHECKOUT
from tests.dumbo_api.support import WORD_COUNT
from tests.jobs.support import write


def test_the_examples(sh, tmp_path):
    page = (CHECKOUT / "docs/python-api.md").read_text()
    programs = dict(re.findall(r"```python\n# (\S+)\n(.*?)```", page, re.S))
    sessions = "".join(re.findall(r"```console\n(.*?)```", page, re.S))
    commands = re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", sessions, re.M)
    assert len(programs) == page.count("```python")
    assert len(commands) == page.count("\n$ ")
    assert WORD_COUNT.endswith(programs["wordcount.py"])
    write(tmp_path, programs)

    for command, shown in commands:
        done = sh(command)
        assert (done.returncode, done.stdout.decode()) == (0, shown), f"{command}\n{done.stderr}"
