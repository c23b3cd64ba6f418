import shutil
import subprocess

import pytest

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

    result = mrctl("check", *run[1:])

    assert (result.returncode, result.stdout.decode(), result.stderr) == (0, "", "")
