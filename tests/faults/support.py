"""A job to disturb, and the check that it left nothing behind."""

from dataclasses import dataclass

from tests.jobs.support import at_the_gate, eventually, hdfs_names, ok, pipeline, report


@dataclass(frozen=True)
class Counting:
    """Counts the lines of the file `words`."""

    text: bytes

    @property
    def answer(self):
        return pipeline([self.text], "cat", "uniq -c")

    def held(self, mrctl, gate, stage, *options):
        """Start it, and return its id once it waits in the `map`, the `reduce` or as one `small` task."""
        mapper = "cat" if stage == "reduce" else gate.mapper
        reducer = f"{gate.wait}; uniq -c" if stage == "reduce" else "uniq -c"
        cuts = [] if stage == "small" else ["--split-size", "1MB"]
        job = ["--mapper", mapper, "--reducer", reducer, "--input", "words", *cuts, *options]
        job_id = ok(mrctl("run", *job, "--detach")).decode().strip()
        at_the_gate(mrctl, job_id)
        return job_id


def assert_tidy(mrctl, job_id):
    """The job can be found and has ended. Looking at it finishes a clean-up that an outage put off."""

    def is_tidy():
        assert report(mrctl, "jobs", "show", job_id)["state"] != "running"
        return job_id not in hdfs_names(mrctl, ".mrctl/work")

    eventually(is_tidy)


def wait_until_healthy(mrctl):
    eventually(lambda: mrctl("cluster", "status").returncode == 0)
