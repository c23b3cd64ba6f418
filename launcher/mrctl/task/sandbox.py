"""What a script finds around it: its folder and its variables, alike on both engines."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from mrctl.task.plan import Piece, Plan, Site
from mrctl.task.side_results import SideResults

FILES_DIR = "files"  # in the bundle
PHP_DIR = "php"

# Of the machine's own variables, a script gets those that help an interpreter find itself and its libraries.
_KEPT = (
    "PATH", "HOME", "USER", "LOGNAME", "JAVA_HOME", "HADOOP_HOME", "HADOOP_CONF_DIR", "VIRTUAL_ENV",
    "CONDA_PREFIX", "LD_LIBRARY_PATH", "PYTHONPATH", "PYTHONUSERBASE", "PERL5LIB", "RUBYLIB", "GEM_HOME",
    "GEM_PATH", "NODE_PATH", "R_LIBS", "R_LIBS_USER", "AWKPATH",
)  # fmt: skip
_KEPT_PREFIXES = ("PYENV_", "RBENV_", "PLENV_", "ASDF_", "MISE_")
_LIBRARY_PATHS = ("PYTHONPATH", "PERL5LIB", "RUBYLIB")
_FIXED = {
    # UTF-8 letters in byte order.
    **({"LANG": "C", "LC_CTYPE": "UTF-8"} if sys.platform == "darwin" else {"LANG": "C.UTF-8"}),
    # Sets and hashes come out in the same order on every run.
    "PYTHONHASHSEED": "0",
    "PERL_HASH_SEED": "0",
    "PYTHONDONTWRITEBYTECODE": "1",
}
_OLD_NAMES = {
    "mapreduce_job_id": "mapred_job_id",
    "mapreduce_job_name": "mapred_job_name",
    "mapreduce_job_user_name": "user_name",
    "mapreduce_job_maps": "mapred_map_tasks",
    "mapreduce_job_reduces": "mapred_reduce_tasks",
    "mapreduce_job_local_dir": "job_local_dir",
    "mapreduce_task_id": "mapred_tip_id",
    "mapreduce_task_attempt_id": "mapred_task_id",
    "mapreduce_task_ismap": "mapred_task_is_map",
    "mapreduce_task_partition": "mapred_task_partition",
    "mapreduce_task_output_dir": "mapred_work_output_dir",
    "mapreduce_map_input_file": "map_input_file",
    "mapreduce_map_input_start": "map_input_start",
    "mapreduce_map_input_length": "map_input_length",
}


class Sandbox:
    def __init__(
        self, plan: Plan, site: Site, side_results: SideResults, bundle_dir: str, scratch_dir: str
    ) -> None:
        self._side_results = side_results
        self._plan = plan
        self._site = site
        self._files_dir = os.path.realpath(f"{bundle_dir}/{FILES_DIR}")
        self._scratch_dir = scratch_dir
        self.env = {
            **{k: v for k, v in os.environ.items() if k in _KEPT or k.startswith(_KEPT_PREFIXES)},
            **_FIXED,
            "PHP_INI_SCAN_DIR": os.pathsep + os.path.realpath(f"{bundle_dir}/{PHP_DIR}"),
            **plan.env,
        }
        for name in _LIBRARY_PATHS:
            self.env[name] = os.pathsep.join(filter(None, (self.env.get(name), *plan.layout.library_dirs)))

    @contextmanager
    def call(self, piece_or_reducer: Piece | int) -> Iterator[tuple[dict[str, str], str]]:
        """The variables and a fresh working folder for one start of a script."""
        root = tempfile.mkdtemp(dir=self._scratch_dir)
        try:
            layout = self._plan.layout
            cwd = os.path.normpath(f"{root}/tree/{layout.cwd}")
            own = {"TMPDIR": f"{root}/tmp", "MRCTL_OOB": f"{root}/oob"}
            for folder in own.values():
                os.mkdir(folder)
            if isinstance(piece_or_reducer, int):
                own["MRCTL_OOB_IN"] = f"{root}/oob-in"
                self._side_results.fetch_mappers(own["MRCTL_OOB_IN"])
            for folder in layout.folders:
                os.makedirs(os.path.normpath(f"{root}/tree/{folder}"), exist_ok=True)
            for link in layout.links:
                os.symlink(f"{self._files_dir}/{link}", f"{root}/tree/{link}")
            for alias, target in layout.aliases.items():
                os.symlink(target, f"{cwd}/{alias}")
            yield {**own, **self._hadoop_variables(piece_or_reducer, root), **self.env}, cwd
            self._side_results.take(own["MRCTL_OOB"])
        finally:
            shutil.rmtree(root, ignore_errors=True)

    def as_user_sees(self, text: str, cwd: str) -> str:
        """Give the paths in a script's stderr the names that they have in the user's own folder."""
        mirrored_cwd = os.path.normpath(f"{self._files_dir}/{self._plan.layout.cwd}")
        return text.replace(f"{cwd}/", "").replace(f"{mirrored_cwd}/", "")

    def _hadoop_variables(self, piece_or_reducer: Piece | int, root: str) -> dict[str, str]:
        site = self._site
        job_id = os.environ["mapreduce_job_id"] if site.namenode else f"job_local{site.job_id}_0001"
        attempt = os.environ["mapreduce_task_attempt_id"].rpartition("_")[2] if site.namenode else 0
        variables: dict[str, object] = {}
        if isinstance(piece_or_reducer, int):
            kind, number = "r", piece_or_reducer
        else:
            kind, (number, source, start, end) = "m", piece_or_reducer
            variables["mapreduce_map_input_file"] = source.uri
            variables["mapreduce_map_input_start"] = source.origin + start
            variables["mapreduce_map_input_length"] = max((source.size if end is None else end) - start, 0)
        task = f"{job_id.removeprefix('job_')}_{kind}_{number:06d}"
        variables.update(
            mapreduce_job_id=job_id,
            mapreduce_job_name=site.job_name,
            mapreduce_job_user_name=site.user,
            mapreduce_job_maps=len(self._plan.pieces),
            mapreduce_job_reduces=self._plan.order.reducers,
            mapreduce_job_local_dir=f"{root}/tmp",
            mapreduce_task_id=f"task_{task}",
            mapreduce_task_attempt_id=f"attempt_{task}_{attempt}",
            mapreduce_task_ismap="true" if kind == "m" else "false",
            mapreduce_task_partition=number,
            mapreduce_task_output_dir=f"{'hdfs' if site.namenode else 'file'}://{site.parts_dir}",
        )
        return {name: str(value) for new, value in variables.items() for name in (new, _OLD_NAMES[new])}
