"""What runs on the nodes needs nothing but the standard library of Python 3.9."""

import ast
import subprocess
import sys

from mrctl.hadoop.runtime import sources, zipped

LIST_MODULES = """
import sys
sys.path.insert(0, sys.argv[1])
import mrctl.hadoop.gateway, mrctl.streaming.work, mrctl.task.main
own = [module for name, module in sys.modules.items() if name.startswith("mrctl")]
print(*(module.__file__.removeprefix(sys.argv[1] + "/") for module in own))
"""


def test_the_runtime_imports_alone_and_parses_as_3_9(tmp_path):
    files = sources()
    (tmp_path / "runtime.zip").write_bytes(zipped(files))

    argv = [sys.executable, "-I", "-S", "-c", LIST_MODULES, tmp_path / "runtime.zip"]
    imported = subprocess.run(argv, check=True, stdout=subprocess.PIPE, text=True).stdout.split()

    assert "mrctl/task/halves.py" in imported
    for name in imported:
        ast.parse(files[name], name, feature_version=(3, 9))
