"""Logs and recordings of any size, with known contents. One machine cannot record 500 nodes."""

import heapq
import itertools
import json
import random
import sqlite3
from contextlib import closing
from dataclasses import dataclass

from harness import flockprof

START_MS = 1_700_000_000_000
SECOND = 10**9
CORES = 8
SEQ_STEP = 10**7
STRAGGLER_FACTOR = 20


@dataclass(frozen=True)
class Job:
    """Stages run in turn. The last has one straggler, with `straggler_id`; task 1 fails once."""

    name: str = "constructed"
    stages: int = 3
    tasks: int = 40  # in each stage
    executors: int = 2
    slots: int = 2
    task_ms: int = 1000  # and up to a quarter more or less
    node_name: str = "node-{}"

    @property
    def straggler_id(self):
        return self.stages * self.tasks - 1


TASK_END = (
    '{"Event":"SparkListenerTaskEnd","Stage ID":%d,"Stage Attempt ID":0,"Task End Reason":%s,'
    '"Task Info":{"Task ID":%d,"Index":%d,"Attempt":0,"Launch Time":%d,"Executor ID":"%d",'
    '"Host":%s,"Finish Time":%d,"Failed":%s},"Task Metrics":{"Executor Run Time":%d,'
    '"Executor CPU Time":%d,"JVM GC Time":%d,'
    '"Input Metrics":{"Bytes Read":%d,"Records Read":%d}}}\n'
)


def event(kind, **fields):
    named = {key.replace("_", " "): value for key, value in fields.items()}
    return json.dumps({"Event": f"SparkListener{kind}"} | named) + "\n"


def write_tasks(out, job, stage, start, rng):
    """Returns when the last task ended."""
    hosts = [json.dumps(job.node_name.format(i)) for i in range(job.executors)]
    failure = json.dumps(
        {"Reason": "ExceptionFailure", "Class Name": "Oops", "Description": job.name}
    )
    free = [(start, slot) for slot in range(job.executors * job.slots)]
    for index in range(job.tasks):
        task = stage * job.tasks + index
        launch, slot = heapq.heappop(free)
        ms = round(
            job.task_ms
            * (STRAGGLER_FACTOR if task == job.straggler_id else rng.uniform(0.75, 1.25))
        )
        reason, failed = (failure, "true") if task == 1 else ('{"Reason":"Success"}', "false")
        executor = slot // job.slots
        place = (stage, reason, task, index, launch, executor, hosts[executor], launch + ms, failed)
        out.write(
            TASK_END % (*place, ms, ms * 900_000, rng.randrange(ms // 20 + 1), ms * 9000, ms * 100)
        )
        heapq.heappush(free, (launch + ms, slot))
    return max(free)[0]


def write_log(path, job):
    """Returns each stage's start and end, in milliseconds from the start."""
    rng, now, periods = random.Random(1), START_MS + 2000, []
    with path.open("w") as out:
        out.write(event("LogStart", Spark_Version="3.5.5"))
        out.write(
            event(
                "EnvironmentUpdate",
                Spark_Properties={"spark.app.name": job.name, "spark.ssl.keyPassword": "hunter2"},
            )
        )
        out.write(
            event(
                "ApplicationStart", App_Name=job.name, App_ID=f"app-{path.stem}", Timestamp=START_MS
            )
        )
        for i in range(job.executors):
            info = {"Host": job.node_name.format(i), "Total Cores": job.slots}
            out.write(
                event(
                    "ExecutorAdded",
                    Timestamp=START_MS + 1000,
                    Executor_ID=str(i),
                    Executor_Info=info,
                )
            )
        for stage in range(job.stages):
            info = {
                "Stage ID": stage,
                "Stage Attempt ID": 0,
                "Stage Name": f"{job.name} step {stage}",
            }
            info |= {"Number of Tasks": job.tasks, "Parent IDs": [], "Submission Time": now}
            out.write(
                event(
                    "JobStart",
                    Job_ID=stage,
                    Submission_Time=now,
                    Stage_Infos=[info],
                    Stage_IDs=[stage],
                )
            )
            out.write(event("StageSubmitted", Stage_Info=info))
            end = write_tasks(out, job, stage, now, rng)
            out.write(event("StageCompleted", Stage_Info=info | {"Completion Time": end}))
            out.write(
                event(
                    "JobEnd",
                    Job_ID=stage,
                    Completion_Time=end,
                    Job_Result={"Result": "JobSucceeded"},
                )
            )
            periods.append((now - START_MS, end - START_MS))
            now = end + 100
        out.write(event("ApplicationEnd", Timestamp=now))
    return periods


class Recording(sqlite3.Connection):
    """`seq` orders the records of all tables. Its steps leave room for a node's samples."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.sequence = itertools.count(1)


def insert(database, table, **values):
    if "stream_id" in values:
        values["seq"] = next(database.sequence) * SEQ_STEP
    marks = ", ".join("?" * len(values))
    return database.execute(
        f"INSERT INTO {table} ({', '.join(values)}) VALUES ({marks})", [*values.values()]
    ).lastrowid


# A table of samples, the columns that vary, and those that do not.
DISK = (
    "disk_samples",
    "read_sectors written_sectors busy_ms",
    {"name": "sda", "reads": 0, "writes": 0},
)
LINK = "link_samples", "received_bytes sent_bytes", {"name": "eth0"}
HOST = (
    "host_samples",
    "user_ticks idle_ticks free_kib available_kib",
    {"cpu_count": CORES, "memory_kib": 64 * 2**20, "buffers_kib": 0, "cached_kib": 0, "slab_kib": 0}
    | {f"{use}_ticks": 0 for use in ["nice", "system", "iowait", "irq", "softirq", "steal"]},
)
MOST_FLOWS = 2e5, 1e5, 400, 2e8, 2e8  # a second, of the disk's and the link's columns


def add_node(database, name, busy_percents, rng):
    """One sample a second. Memory, disk and network are noise, which compresses worst."""
    start_ns = START_MS * 10**6
    end_ns = start_ns + len(busy_percents) * SECOND
    stream = insert(database, "streams", node=name, agent="node", start_ns=start_ns, end_ns=end_ns)
    first = {"stream_id": stream, "time_ns": start_ns}
    insert(database, "nodes", name=name, host=name)
    insert(
        database,
        "host_facts",
        **first,
        interval_ns=SECOND,
        host_name=name,
        ticks_per_second=100,
        page_bytes=4096,
    )
    insert(database, "devices", **first, kind="disk", name="sda", in_total=1)
    insert(
        database, "devices", **first, kind="interface", name="eth0", in_total=1, speed_mbit=10_000
    )
    hosts, disks, links = [], [], []
    busy, flows = 0, [0] * len(MOST_FLOWS)
    for second, percent in enumerate([0, *busy_percents]):
        busy += percent * CORES
        flows = [
            flow + int(rng.random() * most) for flow, most in zip(flows, MOST_FLOWS, strict=True)
        ]
        free_kib = int((20 + 8 * rng.random()) * 2**20)
        now = start_ns + second * SECOND
        hosts.append((now, busy, second * 100 * CORES - busy, free_kib, free_kib))
        disks.append((now, *flows[:3]))
        links.append((now, *flows[3:]))
    # A tick's devices precede its host sample.
    seq = next(database.sequence) * SEQ_STEP
    for i, (kind, rows) in enumerate([(DISK, disks), (LINK, links), (HOST, hosts)]):
        table, columns, constants = kind
        names = ", ".join(["seq", "stream_id", "time_ns", *columns.split(), *constants])
        values = ", ".join(["?"] * (2 + len(rows[0])) + [repr(v) for v in constants.values()])
        numbered = ((seq + 3 * tick + i, stream, *row) for tick, row in enumerate(rows))
        database.executemany(f"INSERT INTO {table} ({names}) VALUES ({values})", numbered)


def add_jvm(database, node, executor, methods, seconds):
    """Under `Main.main`, each (method, stage, second) has one second of CPU and a GC pause."""
    stream = {"stream_id": insert(database, "streams", node=node, agent="jvm", pid=100 + executor)}
    insert(
        database,
        "jvm_info",
        **stream,
        time_ns=START_MS * 10**6,
        main_class="Main",
        executor=str(executor),
        interval_ns=SECOND // 100,
    )
    insert(database, "jvm_thread", **stream, id=1, name="worker")
    for number, (method, stage, second) in enumerate([("main", None, None), *methods], 1):
        insert(
            database,
            "jvm_frame",
            **stream,
            id=number,
            kind=0,
            class_signature="LMain;",
            name=method,
        )
        insert(
            database,
            "jvm_stack",
            **stream,
            first_id=number,
            caller=int(number > 1),
            frames=number.to_bytes(2, "little"),
        )
        if number > 1:
            now = stream | {"time_ns": START_MS * 10**6 + second * SECOND + SECOND // 2}
            insert(
                database,
                "jvm_sample",
                **now,
                kind=0,
                stack=number,
                thread=1,
                stage=stage,
                count=100,
                weight=SECOND,
            )
            insert(database, "jvm_gc", **now, duration_ns=SECOND // 20)
    insert(database, "jvm_status", **stream, time_ns=START_MS * 10**6 + seconds * SECOND, ended=1)


def write_cluster(path, names, seconds, odd=None, spike=None, jvms=()):
    """Nodes are 30 to 50 % busy. The `odd` one is at 95 %, and `spike` at 100 % for one second.

    `jvms` has, for each of the first nodes, what add_jvm takes.
    """
    rng = random.Random(2)
    flockprof("run", "-fo", path, "--", "true")
    with closing(Recording(path)) as database, database:
        for (table,) in database.execute(
            "SELECT name FROM sqlite_master WHERE type = 'table'"
        ).fetchall():
            database.execute(f'DELETE FROM "{table}"')
        start_ns, end_ns = START_MS * 10**6, START_MS * 10**6 + seconds * SECOND
        times = {
            "start_ns": start_ns,
            "end_ns": end_ns,
            "job_start_ns": start_ns,
            "job_end_ns": end_ns,
        }
        insert(
            database,
            "run",
            command="constructed",
            interval_ns=SECOND,
            exit_status=0,
            complete=1,
            **times,
        )
        for name in names:
            percents = [95 if name == odd else rng.randint(30, 50) for _ in range(seconds)]
            if name == spike:
                percents[seconds // 2] = 100
            add_node(database, name, percents, rng)
        for executor, methods in enumerate(jvms):
            add_jvm(database, names[executor], executor, methods, seconds)
