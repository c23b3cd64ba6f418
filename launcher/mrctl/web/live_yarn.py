"""What only YARN knows, and only while it happens: who uses the cluster, and which task runs where."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from mrctl.hadoop.yarn import Application, Json, Yarn, items_of
from mrctl.job.events import Counters
from mrctl.web.timeline import Task

_LOOKUPS = 200  # for each look at a job, since each task's node costs a request; the next look goes on
_THREADS = 4
_OUTCOMES = {"SUCCEEDED": "succeeded", "FAILED": "failed", "KILLED": "killed"}


class Activity(NamedTuple):
    tasks: dict[str, list[Task]]  # the attempts, by Hadoop's id of the task
    counters: Counters


class LiveYarn(Yarn):
    def active(self) -> list[Json]:
        """Everyone's applications that run or wait."""
        return items_of(self._ask("/apps", states="ACCEPTED,RUNNING"), "apps", "app")

    def activity(self, job_id: str, last: Activity | None, *, plain: bool) -> Activity:
        """Tasks of mrctl's runtime report their own ends, so only a `plain` Hadoop job's are fetched."""
        known = last.tasks if last else {}
        activity = Activity({}, {})
        for application in self.find(job_id):
            if application.state == "RUNNING":
                activity.counters.update(self.counters(application))
                activity.tasks.update(self._attempts(application, known, plain))
        return activity

    def _attempts(
        self, application: Application, known: dict[str, list[Task]], plain: bool
    ) -> dict[str, list[Task]]:
        found: dict[str, list[Task]] = {}
        wanted, now = [], 0.0  # by the master's clock
        for task in self.tasks(application):
            running, attempts = task["state"] == "RUNNING", known.get(task["id"], [])
            if running:
                now = max(now, (int(task["startTime"]) + int(task["elapsedTime"])) / 1000)
            if running or (plain and task["state"] in _OUTCOMES):
                found[task["id"]] = attempts
                if running or not attempts or any(attempt.state == "running" for attempt in attempts):
                    wanted.append(task["id"])
        wanted.sort(key=lambda task_id: bool(found[task_id]))

        def look_up(task_id: str) -> list[Task]:
            answer = self.job(application, f"/tasks/{task_id}/attempts")
            attempts = items_of(answer, "taskAttempts", "taskAttempt")
            tasks = [
                _task(a, plain) for a in attempts if a.get("nodeHttpAddress") and int(a["startTime"]) > 0
            ]
            return [task for task in tasks if plain or task.state == "running"]

        with ThreadPoolExecutor(_THREADS) as pool:
            found.update(zip(wanted, pool.map(look_up, wanted[:_LOOKUPS]), strict=False))
        # An attempt whose container is still starting has no elapsed time of its own.
        return {
            task_id: [a._replace(seconds=max(now - a.started, 0)) if a.state == "running" else a for a in its]
            for task_id, its in found.items()
        }


def _task(attempt: Json, plain: bool) -> Task:
    phase, number = attempt["type"].lower(), attempt["id"].split("_")[-2]
    return Task(
        # Hadoop shuffles the runtime's maps, so its numbers are not those in the job's record.
        f"{phase}-{int(number)}" if plain or phase == "reduce" else f"map (m_{number})",
        attempt["nodeHttpAddress"].rpartition(":")[0],
        int(attempt["startTime"]) / 1000,
        max(int(attempt["elapsedTime"]), 0) / 1000,
        _OUTCOMES.get(attempt["state"], "running"),
    )
