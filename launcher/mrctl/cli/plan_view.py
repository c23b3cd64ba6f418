"""What `--dry-run` shows."""

import shlex

from mrctl.cli.output import show_json, show_table
from mrctl.jar.prepare import PreparedJar
from mrctl.job.engine import Engine
from mrctl.job.prepare import Prepared
from mrctl.task.plan import Command, Plan, Stage
from mrctl.units import plural, show_size


def show_plan(job: Prepared | PreparedJar, engine: Engine, *, as_json: bool) -> None:
    if isinstance(job, Prepared):
        plans = [step.plan for step in job.steps]
        pipeline = "; ".join(map(_pipeline, plans))
        calls, reducers = sum(len(plan.pieces) for plan in plans), plans[-1].order.reducers
        counts: dict[str, object] = {"mapper_calls": calls, "reducers": reducers}
        tasks = ("tasks", f"{plural(calls, 'mapper call')}, {plural(reducers, 'reducer')}")
    else:  # its driver decides on the tasks
        pipeline = shlex.join(["hadoop", "jar", job.spec.jar or "", job.program.main_class, *job.arguments])
        counts = {"mapper_calls": None, "reducers": None, "settings": job.settings}
        tasks = ("settings", shlex.join(map("=".join, job.settings.items())) or "the cluster's")
    size = sum(source.size for source in job.sources)
    if as_json:
        document = {
            "cluster": engine.cluster,
            "pipeline": pipeline,
            "input_files": len(job.sources),
            "input_bytes": size,
            **counts,
            "shipped": job.shipped,
            "output": job.place and str(job.place),
        }
        show_json(document)
        return
    replaces = " (replaces an earlier output)" if job.output and job.output.replaces else ""
    show_table(
        [
            ("pipeline", pipeline),
            ("input", f"{plural(len(job.sources), 'file')}, {show_size(size)}"),
            tasks,
            ("shipped", shlex.join(job.shipped) or "nothing"),
            ("output", f"{job.place or 'stdout'}{replaces}"),
        ]
    )


def _pipeline(plan: Plan) -> str:
    sort = shlex.join(["LC_ALL=C", "sort", *plan.order.sort_args]).replace("'\t'", r"$'\t'")
    filters = [_text(plan.mapper)]
    for command in filter(None, (plan.combiner, plan.reducer)):
        filters += (sort, _text(command))
    return " | ".join(filters)


def _text(command: Command) -> str:
    return " | ".join(map(_stage_text, command.stages))


def _stage_text(stage: Stage) -> str:
    words = [word if isinstance(word, str) else word.names[0] for word in stage.words]
    return "".join(words).strip() if stage.shell else shlex.join(words)
