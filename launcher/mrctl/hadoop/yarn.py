"""What the ResourceManager, a job's master and the history server tell about a job."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from mrctl.hadoop.access import Access
from mrctl_cluster.errors import UnreachableError
from mrctl_cluster.rest import Http, HttpError, as_list

Json = dict[str, Any]
# A task's status is Hadoop's own until the task sets one, and ends in the name of its phase.
_HADOOPS_STATUS = re.compile(
    r"(^| > )(map|reduce|sort|copy|cleanup|NEW|STARTING|ASSIGNED|RUNNING)( > .*|\(.*| task.*)?$"
    r"|^Records R/W=.*"
)
_RECOVERY_S = 30


class Application(NamedTuple):
    id: str
    state: str
    final_status: str
    diagnostics: str
    name: str = ""

    @property
    def number(self) -> tuple[int, ...]:
        """Grows with each one that is submitted."""
        return tuple(map(int, self.id.split("_")[1:]))

    @property
    def job_id(self) -> str:
        return self.id.replace("application_", "job_")

    @property
    def ended(self) -> bool:
        return self.state in ("FINISHED", "FAILED", "KILLED")


def tag_of(job_id: str) -> str:
    """By this an application is found, even if whoever submitted it died before it learnt its id."""
    return f"mrctl-{job_id}"


class Yarn:
    def __init__(self, access: Access, http: Http | None = None) -> None:
        self._access = access
        self._missed: dict[str, float] = {}  # since when each application has been unknown
        self._http = http or Http(timeout_s=20)

    def nodes(self) -> list[Json]:
        """Those that take work."""
        return items_of(self._ask("/nodes", states="RUNNING"), "nodes", "node")

    def find(self, job_id: str) -> list[Application]:
        return list(
            map(_application, items_of(self._ask("/apps", applicationTags=tag_of(job_id)), "apps", "app"))
        )

    def refresh(self, application: Application) -> Application:
        try:
            found = _application(self._ask(f"/apps/{application.id}")["app"])
            self._missed.pop(application.id, None)
            return found
        except HttpError as error:
            if error.status != 404:
                raise
            # A ResourceManager that restarts answers before it has recovered its jobs.
            missed = self._missed.setdefault(application.id, time.monotonic())
            if time.monotonic() - missed < _RECOVERY_S:
                return application
            return application._replace(
                state="FAILED", diagnostics="The ResourceManager no longer knows the job."
            )

    def kill(self, application: Application) -> None:
        path = f"/ws/v1/cluster/apps/{application.id}/state"
        self._http.json("PUT", self._access.resourcemanager_http, path, self._as_user(), {"state": "KILLED"})

    def setting(self, name: str) -> str | None:
        """The ResourceManager's value of a Hadoop property, where it tells."""
        with suppress(HttpError):
            answer = self._http.json(
                "GET", self._access.resourcemanager_http, "/conf", self._as_user(name=name)
            )
            return str(answer["property"]["value"])
        return None

    def staging_dir(self) -> str:
        """Where Hadoop keeps a folder for each of the user's jobs."""
        root = self.setting("yarn.app.mapreduce.am.staging-dir") or "/tmp/hadoop-yarn/staging"
        return f"{root}/{self._access.user}/.staging"

    def master_of(self, application: Application) -> tuple[str, str] | None:
        """The container of its latest master, and the web address of that container's node."""
        with suppress(HttpError):
            attempts = items_of(self._ask(f"/apps/{application.id}/appattempts"), "appAttempts", "appAttempt")
            for attempt in sorted(attempts, key=lambda attempt: -int(attempt["id"])):
                if attempt.get("containerId") and attempt.get("nodeHttpAddress"):
                    return attempt["containerId"], attempt["nodeHttpAddress"]
        return None

    def job(self, application: Application, path: str = "", **params: str) -> Json:
        """From the job's master while it runs, then from the history server. Empty if neither answers."""
        if application.ended:
            address, root = self._access.history_http, "/ws/v1/history"
        else:
            address, root = self._access.resourcemanager_http, f"/proxy/{application.id}/ws/v1"
        with suppress(HttpError, UnreachableError):
            if address:
                url = f"{root}/mapreduce/jobs/{application.job_id}{path}"
                return self._http.json("GET", address, url, self._as_user(**params)) or {}
        return {}

    def counters(self, application: Application) -> dict[str, dict[str, int]]:
        return {
            group["counterGroupName"]: {
                str(counter["name"]): int(counter["totalCounterValue"])
                for counter in as_list(group.get("counter"))
            }
            for group in items_of(self.job(application, "/counters"), "jobCounters", "counterGroup")
        }

    def tasks(self, application: Application) -> list[Json]:
        return items_of(self.job(application, "/tasks"), "tasks", "task")

    def status(self, application: Application) -> str:
        """What the user's code in one of the running tasks last said, if anything."""
        running = (task for task in self.tasks(application) if task["state"] == "RUNNING")
        return next(filter(None, (own_status(task.get("status") or "") for task in running)), "")

    def failed_attempts(self, application: Application) -> Iterator[Json]:
        """Those of the tasks that have not succeeded since."""
        for task in self.tasks(application):
            if task["state"] in ("RUNNING", "FAILED", "SCHEDULED"):
                attempts = self.job(application, f"/tasks/{task['id']}/attempts")
                yield from (
                    a for a in items_of(attempts, "taskAttempts", "taskAttempt") if a["state"] == "FAILED"
                )

    def _ask(self, path: str, **params: str) -> Json:
        address = self._access.resourcemanager_http
        return self._http.json("GET", address, f"/ws/v1/cluster{path}", self._as_user(**params)) or {}

    def _as_user(self, **params: str) -> dict[str, str]:
        return {"user.name": self._access.user, **params}


def own_status(status: str) -> str:
    return _HADOOPS_STATUS.sub("", status).strip()


def items_of(answer: Json, outer: str, inner: str) -> list[Json]:
    return as_list((answer.get(outer) or {}).get(inner))


def _application(app: Json) -> Application:
    return Application(app["id"], app["state"], app["finalStatus"], app.get("diagnostics") or "", app["name"])
