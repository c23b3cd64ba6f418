import re

import pytest

from tests.jobs.support import ok


@pytest.mark.parametrize("args", [["--help"], ["run", "--help"], ["run", "--mapper", "cat"]])
def test_help_and_local_jobs_import_no_heavy_library(mrctl, args):
    result = mrctl(*args, env={"PYTHONPROFILEIMPORTTIME": "1"})

    ok(result)
    imported = set(re.findall(r"\| +(\w+)", result.stderr))
    assert "typer" in imported
    assert not imported & {"ansible", "cryptography", "jinja2", "packageurl", "paramiko", "yaml"}
