"""The trace and SQLite exports, and the queries that docs/exports.md shows."""

import json
import re
import sqlite3
from contextlib import closing

import constructed
import pytest
from harness import FIXTURES, ROOT, flockprof

JOB = constructed.Job(name="""=a'); DROP TABLE "stages"; --</script>""")
CRAYPAT = FIXTURES / "craypat" / "constructed.rpt"


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    constructed.write_log(folder / "log", JOB)
    constructed.write_cluster(
        folder / "job.db", ["node-0", "node-1"], 60, odd="node-1", jvms=[[("f", 0, 3)]]
    )
    return folder / "job.db", folder / "log"


def rows(path, sql):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(sql).fetchall()


def test_the_documented_queries(inputs, tmp_path):
    flockprof("export", *inputs, "--format", "sqlite", "-o", tmp_path / "out.sqlite")
    queries = re.findall(r"```sql\n(.*?)```", (ROOT / "docs" / "exports.md").read_text(), re.S)
    columns, skew, hosts, busiest, findings = (
        rows(tmp_path / "out.sqlite", sql) for sql in queries
    )
    assert dict(columns)["duration_ms"]
    assert (skew[0][0], skew[0][3]) == (2, 20_000)
    assert [sum(row[i] for row in hosts) for i in (1, 2)] == [120, 1]
    assert busiest == [(stage, "node-1", 95) for stage in range(3)]
    assert findings[0][:2] == ("skew", 2)
    assert rows(tmp_path / "out.sqlite", "SELECT name FROM applications") == [(JOB.name,)]


def test_sqlite_has_the_tables_of_csv_also_through_a_pipe(inputs, tmp_path):
    flockprof("export", *inputs, CRAYPAT, "--format", "csv", "-o", tmp_path / "csv")
    piped = flockprof("export", *inputs, CRAYPAT, "--format", "sqlite", encoding=None).stdout
    (tmp_path / "piped").write_bytes(piped)
    names = {name for (name,) in rows(tmp_path / "piped", "SELECT name FROM sqlite_master")}
    assert names == {path.stem for path in (tmp_path / "csv").iterdir()} | {"column_help"}
    assert rows(tmp_path / "piped", "PRAGMA integrity_check") == [("ok",)]


def test_a_trace_has_tasks_counters_and_pauses_on_one_clock(inputs):
    trace = json.loads(flockprof("export", *inputs, "--format", "trace").stdout)
    events = trace["traceEvents"]
    groups = {e["args"]["name"]: e["pid"] for e in events if e["name"] == "process_name"}
    tasks = [e for e in events if e.get("cat") == "task"]
    assert trace["otherData"]["origin_epoch_us"] == constructed.START_MS * 1000
    assert sorted(e["args"]["task"] for e in tasks) == list(range(120))
    assert (min(e["ts"] for e in tasks), max(e["dur"] for e in tasks)) == (2e6, 20e6)
    assert [(e["ts"], e["dur"]) for e in events if e.get("cat") == "gc"] == [(3.5e6, 50_000)]
    busy = [
        e for e in events if (e["name"], e["pid"]) == ("cpu_busy_percent", groups["node node-1"])
    ]
    expected = [(second * 1e6, 95) for second in range(60)] + [(60e6, 0)]
    assert [(e["ts"], e["args"]["value"]) for e in busy] == expected


def test_a_trace_larger_than_its_buffer_is_whole(tmp_path):
    constructed.write_log(tmp_path / "log", constructed.Job(tasks=5000))
    events = json.loads(flockprof("export", tmp_path / "log", "--format", "trace").stdout)[
        "traceEvents"
    ]
    assert sum(event.get("cat") == "task" for event in events) == 15_000


def test_a_trace_of_timeless_input_is_refused_and_leaves_the_earlier_file(tmp_path):
    (tmp_path / "out.trace").write_text("earlier")
    result = flockprof("export", CRAYPAT, "-o", tmp_path / "out.trace", status=1)
    assert "flockprof run" in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]
