"""Chooses where a command's jobs run or are looked for."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from mrctl.job.engine import Engine
from mrctl_cluster import registry
from mrctl_cluster.errors import UsageError


@contextmanager
def open_engine(cluster: str | None, local: bool, accept_new_host_keys: bool) -> Iterator[Engine]:
    """The named cluster, else the current one, else this machine."""
    if cluster is not None and local:
        raise UsageError("--local and --cluster contradict each other", next_step="keep one of them")
    if local or (cluster is None and not registry.current_name()):
        from mrctl.local.engine import LocalEngine

        yield LocalEngine()
        return
    from mrctl.cli.connect import open_session
    from mrctl.hadoop.engine import HadoopEngine

    with open_session(cluster, accept_new_host_keys) as session:
        yield HadoopEngine(session)


@contextmanager
def open_engines(cluster: str | None, local: bool, accept_new_host_keys: bool) -> Iterator[list[Engine]]:
    """This machine and the current cluster, unless the user chose one."""
    with open_engine(cluster, local, accept_new_host_keys) as engine:
        if engine.cluster and not cluster:
            with open_engine(None, True, False) as here:
                yield [here, engine]
        else:
            yield [engine]


def engine_name(engine: Engine) -> str:
    return f"cluster {engine.cluster}" if engine.cluster else "this machine"
