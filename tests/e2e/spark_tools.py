"""Running `flockprof spark`, reading its output, and making event logs whose truth is known."""

import csv
import io
import json
import sys

import zstandard
from harness import FIXTURES, flockprof

csv.field_size_limit(sys.maxsize)

LOGS = FIXTURES / "spark" / "logs"
SQL = "org.apache.spark.sql.execution.ui.SparkListener"
START = 1_700_000_000_000


def profile(folder, *arguments, **options):
    """Runs `spark --csv`. Returns the run, with `.root` for the output and `.status` rows."""
    run = flockprof("spark", "--csv", "-o", folder, *arguments, **options)
    run.root = folder / "rapids_4_spark_profile"
    run.status = rows(run.root / "profiling_status.csv")
    return run


def rows(path):
    if not path.exists():
        return []
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def report_folder(root):
    (folder,) = [path for path in root.iterdir() if path.is_dir()]
    return folder


def tables(root):
    """The bytes of every CSV table but the one that names the log."""
    files = report_folder(root).glob("*.csv")
    return {file.name: file.read_bytes() for file in files if "log_path" not in file.name}


def table(run, name):
    return rows(report_folder(run.root) / f"{name}.csv")


def plain_bytes(path):
    data = path.read_bytes()
    if not data.startswith(b"\x28\xb5\x2f\xfd"):
        return data
    decoder = zstandard.ZstdDecompressor(max_window_size=1 << 31)
    return decoder.stream_reader(io.BytesIO(data), read_across_frames=True).read()


def fixture_log(name="spark3-plain"):
    (path,) = [path for path in (LOGS / name).iterdir() if not path.name.startswith(".")]
    return path


def node(name, *children, metrics=(), text=None, metadata=None):
    return {
        "nodeName": name,
        "simpleString": text or name,
        "children": list(children),
        "metadata": metadata or {},
        "metrics": [{"name": n, "accumulatorId": i, "metricType": "sum"} for n, i in metrics],
    }


class Log:
    """An event log under construction. Times are milliseconds after its start."""

    def __init__(self, app_id="app-1", name="test", attempt=None, settings=None, start=START):
        self.start = start
        self.events = []
        self.task_count = 0
        self.add("SparkListenerLogStart", {"Spark Version": "3.5.5"})
        self.add("SparkListenerEnvironmentUpdate", {"Spark Properties": settings or {}})
        facts = {"App Name": name, "App ID": app_id, "Timestamp": start, "User": "me"}
        self.add(
            "SparkListenerApplicationStart",
            facts | ({"App Attempt ID": attempt} if attempt else {}),
        )

    def add(self, event, fields):
        self.events.append({"Event": event, **fields})
        return self

    def job(self, job, stages, start, end, query=None, failure=None):
        properties = {} if query is None else {"spark.sql.execution.id": str(query)}
        result = {"Result": "JobFailed", "Exception": {"Message": failure}} if failure else {}
        self.add(
            "SparkListenerJobStart",
            {
                "Job ID": job,
                "Submission Time": self.start + start,
                "Stage Infos": [{"Stage ID": stage} for stage in stages],
                "Properties": properties,
            },
        )
        ending = {"Job ID": job, "Completion Time": self.start + end, "Job Result": result}
        return self.add("SparkListenerJobEnd", ending)

    def stage(self, stage, start, end, attempt=0, totals=None, planned=0):
        info = {
            "Stage ID": stage,
            "Stage Attempt ID": attempt,
            "Stage Name": f"stage {stage}",
            "Number of Tasks": planned,
            "Submission Time": self.start + start,
            "Completion Time": self.start + end,
            "Accumulables": [{"ID": i, "Name": "n", "Value": v} for i, v in (totals or {}).items()],
        }
        return self.add("SparkListenerStageCompleted", {"Stage Info": info})

    def task(
        self, stage, ms, attempt=0, start=0, reason=None, metrics=None, updates=None, tid=None
    ):
        self.task_count += 1
        info = {
            "Task ID": self.task_count if tid is None else tid,
            "Attempt": 0,
            "Executor ID": "1",
            "Host": "node-1",
            "Launch Time": self.start + start,
            "Finish Time": self.start + start + ms,
            "Accumulables": [
                {"ID": i, "Name": name, "Update": update}
                for (i, name), update in (updates or {}).items()
            ],
        }
        fields = {
            "Stage ID": stage,
            "Stage Attempt ID": attempt,
            "Task End Reason": reason or {"Reason": "Success"},
            "Task Info": info,
            "Task Metrics": metrics or {},
        }
        return self.add("SparkListenerTaskEnd", fields)

    def query(self, query, plan, description="select", plan_text="plan"):
        fields = {"executionId": query, "description": description, "time": self.start}
        self.add(
            SQL + "SQLExecutionStart",
            fields | {"sparkPlanInfo": plan, "physicalPlanDescription": plan_text},
        )
        return self.add(SQL + "SQLExecutionEnd", {"executionId": query, "time": self.start + 900})

    def write(self, path, end=12_000):
        ending = {"Event": "SparkListenerApplicationEnd", "Timestamp": self.start + end}
        lines = (json.dumps(event, separators=(",", ":")) for event in [*self.events, ending])
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(lines) + "\n")
        return path
