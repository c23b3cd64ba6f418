"""Fits a job to the workers that are alive, or says why it could never be scheduled."""

from __future__ import annotations

from typing import NamedTuple

from mrctl.hadoop.yarn import Json
from mrctl.job.workload import cost_of, share_out
from mrctl.task.plan import Plan
from mrctl.units import MB, show_size
from mrctl_cluster.errors import MrctlError
from mrctl_cluster.rest import CHECK_CLUSTER

TASK_MB = 1024
_OWN_MB = 512  # of a container, for the JVM and the task runtime
_SMALL_MASTER_MB, _LARGE_MASTER_MB = 768, 2048
_MANY_TASKS = 500
# Below this much work, starting more JVMs costs more than they save.
_WORTH_A_TASK = 64 * MB


class Sizing(NamedTuple):
    maps: tuple[range, ...]
    whole: bool  # one task does it all
    uber: bool  # and does so inside the job's master: that saves a JVM, but allows no second attempt
    master_mb: int
    task_mb: int
    all_at_once: bool  # there is room for the reducers to start beside the maps


def no_workers() -> MrctlError:
    return MrctlError("the cluster has no live workers", next_step=CHECK_CLUSTER)


def require_room(nodes: list[Json], task_mb: int, master_mb: int, next_step: str) -> None:
    """`master_mb` is 0 for a task that runs inside its master."""
    sizes = _sizes(nodes)
    if not _fits(sizes, task_mb, master_mb):
        master = "" if task_mb > sizes[0] else f" beside its master's {show_size(master_mb * MB)}"
        raise MrctlError(
            f"the job can never be scheduled: a task needs {show_size(task_mb * MB)}{master}, "
            f"and the largest worker offers {show_size(sizes[0] * MB)}",
            next_step=next_step,
        )


def slots_of(nodes: list[Json], task_mb: int = TASK_MB) -> int:
    """How many tasks run at once on an idle cluster, beside their job's master."""
    cores = sum(int(node["usedVirtualCores"]) + int(node["availableVirtualCores"]) for node in nodes)
    return max(min(sum(size // task_mb for size in _sizes(nodes)) - 1, cores), 1)


def size_job(plan: Plan, nodes: list[Json], *, may_uber: bool = True) -> Sizing:
    sizes = _sizes(nodes)
    task_mb = plan.memory_limit // MB + _OWN_MB if plan.memory_limit else min(TASK_MB, sizes[0])
    slots = slots_of(nodes, task_mb)
    free = sum(int(node["availMemoryMB"]) // task_mb for node in nodes) - 1
    maps = share_out(plan.pieces, slots, 0 if plan.spread else _WORTH_A_TASK)
    small = sum(map(cost_of, plan.pieces)) <= _WORTH_A_TASK
    whole = len(maps) == 1 and (small or plan.order.reducers < 2)
    master_mb = _LARGE_MASTER_MB if len(maps) + plan.order.reducers > _MANY_TASKS else _SMALL_MASTER_MB
    uber = whole and ((small and may_uber) or not _fits(sizes, task_mb, master_mb))
    next_step = "lower --memory" if plan.memory_limit else "give the workers more memory for containers"
    require_room(nodes, task_mb, 0 if uber else master_mb, next_step)
    return Sizing(
        maps, whole, uber, task_mb if uber else master_mb, task_mb, len(maps) + plan.order.reducers <= free
    )


def _sizes(nodes: list[Json]) -> list[int]:
    """The largest first."""
    if not nodes:
        raise no_workers()
    return sorted((int(node["usedMemoryMB"]) + int(node["availMemoryMB"]) for node in nodes), reverse=True)


def _fits(sizes: list[int], task_mb: int, master_mb: int) -> bool:
    return sizes[0] >= task_mb and max([sizes[0] - task_mb, *sizes[1:2]]) >= master_mb
