"""How `spark --csv` and `report` grow with each thing that a log can have ten times as many of."""

import json
import random
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import zstandard
from measure import PROGRAM, SCRATCH, Cost, best_of

Event = dict[str, Any]
SQL = "org.apache.spark.sql.execution.ui.SparkListenerSQLExecution"
ACCUMULATORS = 20
START = 1_700_000_000_000


def line(event: str, fields: Event) -> str:
    return json.dumps({"Event": event, **fields}, separators=(",", ":")) + "\n"


def task_template() -> str:
    updates = [{"ID": "@", "Name": f"metric {n}", "Update": "@"} for n in range(ACCUMULATORS)]
    info = {"Task ID": "@", "Executor ID": "1", "Launch Time": "@", "Finish Time": "@"}
    fields = {"Stage ID": "@", "Task Info": info | {"Accumulables": updates}}
    return line("SparkListenerTaskEnd", fields).replace('"@"', "%d")


def jobs(count: int, tasks: int) -> Iterator[str]:
    """Jobs of one stage each, one after the other, on four slots."""
    template, generator = task_template(), random.Random(1)
    updates = [generator.randrange(10**6) for _ in range(10_007)]
    for job in range(count):
        start = START + job * (tasks + 4) * 25
        stage = {"Stage ID": job, "Submission Time": start, "Number of Tasks": tasks}
        yield line("SparkListenerStageSubmitted", {"Stage Info": stage})
        yield line(
            "SparkListenerJobStart",
            {"Job ID": job, "Submission Time": start, "Stage Infos": [stage]},
        )
        figures = [0, 0] * ACCUMULATORS
        figures[::2] = ids = range(job * ACCUMULATORS, (job + 1) * ACCUMULATORS)
        for task in range(job * tasks, (job + 1) * tasks):
            launch, at = start + task % tasks * 25, task * 7 % 9000
            figures[1::2] = updates[at : at + ACCUMULATORS]
            yield template % (job, task, launch, launch + 100, *figures)
        end = {"Completion Time": start + (tasks + 3) * 25}
        totals = {"Accumulables": [{"ID": id, "Value": 0} for id in ids]}
        yield line("SparkListenerStageCompleted", {"Stage Info": stage | end | totals})
        yield line("SparkListenerJobEnd", {"Job ID": job} | end)


def queries(count: int, depth: int) -> Iterator[str]:
    for query in range(count):
        operators = (
            f'{{"nodeName":"Project","simpleString":"Project [a#{query * depth + n}]","metrics":'
            f'[{{"name":"rows","accumulatorId":{query * depth + n},"metricType":"sum"}}],'
            '"children":['
            for n in range(depth)
        )
        start = line(SQL + "Start", {"executionId": query, "time": START, "sparkPlanInfo": "@"})
        yield start.replace('"@"', "".join(operators) + "]}" * depth)
        yield line(SQL + "End", {"executionId": query, "time": START + 1})


def write_log(name: str, lines: Iterator[str]) -> Path:
    path = SCRATCH / "growth" / f"{name}.zstd"
    path.parent.mkdir(parents=True, exist_ok=True)
    executor = {"Timestamp": START, "Executor ID": "1", "Executor Info": {"Total Cores": 4}}
    if not path.exists():
        with zstandard.open(
            path.with_suffix(".partial"), "wt", zstandard.ZstdCompressor(1)
        ) as file:
            file.write(line("SparkListenerApplicationStart", {"App ID": "a", "Timestamp": START}))
            file.write(line("SparkListenerExecutorAdded", executor))
            file.writelines(lines)
        path.with_suffix(".partial").rename(path)
    return path


def costs(log: Path) -> list[Cost]:
    spark: list[str | Path] = [PROGRAM, "spark", "--csv", "-o", SCRATCH / "growth", log]
    return [best_of(2, spark), best_of(2, [PROGRAM, "report", log])]


def grow(what: str, size: int, make: Callable[[int], Iterator[str]]) -> None:
    small, large = (costs(write_log(f"{what}-{n}", make(n))) for n in (size, size * 10))
    for command, few, many in zip(["spark --csv", "report"], small, large, strict=True):
        print(
            f"{size:,} to {size * 10:,} {what}, {command}: "
            f"{few.cpu_seconds:.2f} to {many.cpu_seconds:.2f} CPU s "
            f"({many.cpu_seconds / few.cpu_seconds:.1f} times), "
            f"{few.peak_megabytes:.0f} to {many.peak_megabytes:.0f} MB",
            flush=True,
        )


if __name__ == "__main__":
    grow("stages of 100 tasks", 1000, lambda count: jobs(count, 100))
    grow("jobs of 2 tasks", 10_000, lambda count: jobs(count, 2))
    grow("queries of 50 operators", 1000, lambda count: queries(count, 50))
    grow("operators deep in 100 queries", 300, lambda depth: queries(100, depth))
