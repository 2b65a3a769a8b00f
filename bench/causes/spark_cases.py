"""The Spark jobs with known causes, and how to record their event logs."""

import json
import os
import shutil
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import zstandard
from measure import provide

Settings = Mapping[str, str]


@dataclass(frozen=True)
class Jvm:
    """Runs that ask for the same JVM share one, after a warm-up."""

    spark: int = 3
    heap: str = "2g"
    options: str = ""
    link: str = ""  # a rate for the loopback device


@dataclass(frozen=True)
class Case:
    name: str
    kind: str  # of finding, or "healthy"
    method: str  # of SparkJobs.java
    master: str = "local[8]"
    settings: Settings = field(default_factory=dict)
    fix: Settings = field(default_factory=dict)
    jvm: Jvm = field(default_factory=Jvm)
    fixed_jvm: Jvm | None = None
    prepare: str = ""  # a method that writes the input
    warm: bool = False  # runs once unrecorded, as its time is the JIT compiler's otherwise


@dataclass(frozen=True)
class Run:
    name: str  # of the log; empty if it is not kept
    method: str
    planted: bool
    settings: Settings
    jvm: Jvm


TWO = "local[2]"
CLUSTER = "local-cluster[2,4,1024]"
WHOLE_CLUSTER = {
    "spark.cores.max": "8",
    "spark.scheduler.minRegisteredResourcesRatio": "1",
    "spark.executor.extraJavaOptions": "-XX:TieredStopAtLevel=1",
}
REMOTE = WHOLE_CLUSTER | {"spark.shuffle.readHostLocalDisk": "false"}
NO_BROADCAST = {"spark.sql.autoBroadcastJoinThreshold": "-1"}
NOT_ADAPTIVE = {"spark.sql.adaptive.enabled": "false"}
SIXTEEN = NO_BROADCAST | NOT_ADAPTIVE | {"spark.sql.shuffle.partitions": "16"}
TIGHT, ROOMY = {"spark.memory.fraction": "0.02"}, {"spark.memory.fraction": "0.8"}
SPARK4, SLOW_LINK = Jvm(spark=4), Jvm(link="40mbit")
# Touching the heap beforehand keeps the kernel's page faults out of the collector's time.
SMALL_HEAP = Jvm(heap="470m", options="-Xms470m -XX:+AlwaysPreTouch")
LARGE_HEAP = Jvm(heap="4g", options="-Xms4g -Xmn3g -XX:+AlwaysPreTouch")

# fmt: off
CASES = [
    Case("spill-reduce", "spill", "groupValues", TWO, TIGHT, ROOMY, warm=True),
    Case("spill-sort", "spill", "sortRows", TWO, TIGHT, ROOMY, warm=True),
    Case("tiny-partitions", "tiny-tasks", "manyPartitions", TWO),
    Case("tiny-shuffle", "tiny-tasks", "manyShufflePartitions", TWO, NOT_ADAPTIVE),
    Case("files-read", "small-files", "readEventFiles", TWO, prepare="writeEventFiles", warm=True),
    Case("files-written", "small-files", "writeByDay", TWO),
    Case("skew-key", "skew", "skewedKey"),
    Case("skew-input", "skew", "skewedInput", prepare="writeUnevenFiles"),
    Case("idle-partitions", "idle-cores", "fewPartitions"),
    Case("gap-pause", "driver-gap", "pauseBetweenJobs"),
    Case("failures-flaky", "task-failures", "flakyTasks", "local[8,4]"),
    Case("healthy-pipeline", "healthy", "pipeline"),
    Case("healthy-concurrent", "healthy", "concurrentJobs"),
    Case("healthy-off-path", "healthy", "skewOffThePath", "local[10]"),
    Case("gc-churn", "gc", "churnObjects", TWO, jvm=SMALL_HEAP, fixed_jvm=LARGE_HEAP),
    Case("gc-lookup", "gc", "rebuildLookup", TWO, jvm=SMALL_HEAP, fixed_jvm=LARGE_HEAP),
    Case("skew-join", "skew", "skewedJoin", settings=SIXTEEN, jvm=SPARK4, warm=True),
    Case("idle-coalesce", "idle-cores", "coalescedOutput", jvm=SPARK4),
    Case("gap-loop", "driver-gap", "loopOnDriver", jvm=SPARK4),
    Case("failures-reduce", "task-failures", "flakyReducers", "local[8,4]", jvm=SPARK4),
    Case("healthy-adaptive", "healthy", "adaptiveJoin", settings=NO_BROADCAST, jvm=SPARK4),
    Case("healthy-cached", "healthy", "iterate", jvm=SPARK4),
    Case("lost-in-map", "executor-lost", "lostInMap", CLUSTER, WHOLE_CLUSTER),
    Case("lost-in-reduce", "executor-lost", "lostInReduce", CLUSTER, WHOLE_CLUSTER),
    Case("slow-one-wave", "slow-node", "slowExecutorOneWave", CLUSTER, WHOLE_CLUSTER),
    Case("slow-many-waves", "slow-node", "slowExecutorManyWaves", CLUSTER, WHOLE_CLUSTER),
    Case("fetch-once", "fetch-wait", "shuffleBytes", CLUSTER, REMOTE, {}, SLOW_LINK, Jvm()),
    Case("fetch-twice", "fetch-wait", "shuffleTwice", CLUSTER, REMOTE, {}, SLOW_LINK, Jvm()),
]
# fmt: on

RERUNS = {
    "pipeline": "pipeline",
    "adaptive": "adaptiveJoin",
    "coalesced": "coalescedShuffle",
    "concurrent": "concurrentJobs",
    "serial": "serialParts",
}
RERUN_SLOTS = (2, 4, 8, 16)
MOSTLY_ASLEEP = {"spark.jobs.slowdown": "4", "spark.shuffle.sort.bypassMergeThreshold": "1"}


def runs_of(case: Case) -> Iterable[Run]:
    for planted in (True,) if case.kind == "healthy" else (True, False):
        settings = {"spark.master": case.master, **case.settings, **({} if planted else case.fix)}
        jvm = case.jvm if planted else case.fixed_jvm or case.jvm
        if case.prepare:
            yield Run("", case.prepare, planted, settings, jvm)
        if case.warm and planted:
            yield Run("", case.method, planted, settings, jvm)
        yield Run(case.name + ("" if planted else ".fixed"), case.method, planted, settings, jvm)


def all_runs() -> Iterable[tuple[str, Run]]:
    """Each run, with the name that selects it."""
    for case in CASES:
        yield from ((case.name, run) for run in runs_of(case))
    for name, method in RERUNS.items():
        if name in ("adaptive", "coalesced"):
            warm_up = {"spark.master": "local[16]", **NO_BROADCAST}
            yield f"whatif-{name}", Run("", method, True, warm_up, Jvm())
        for slots in RERUN_SLOTS:
            settings = {"spark.master": f"local[{slots}]", **NO_BROADCAST, **MOSTLY_ASLEEP}
            yield f"whatif-{name}", Run(f"whatif-{name}.{slots}", method, True, settings, Jvm())


def compile_jobs(home: Path, scratch: Path) -> Path:
    classes = scratch / "classes"
    sources = Path(__file__).parent.glob("*.java")
    javac = ["javac", "-J-XX:TieredStopAtLevel=1", "-proc:none", "-nowarn"]
    subprocess.run([*javac, "-cp", f"{home}/jars/*", "-d", classes, *sources], check=True)
    return classes


def argument(run: Run, scratch: Path) -> str:
    settings = {"spark.app.name": run.name or "warm-up", **run.settings}
    if run.name:
        (scratch / run.name).mkdir()
        settings |= {
            "spark.eventLog.enabled": "true",
            "spark.eventLog.dir": str(scratch / run.name),
            "spark.eventLog.compress": "false",
            "spark.eventLog.rolling.enabled": "false",
        }
    pairs = (f"{key}={value}" for key, value in settings.items())
    return " ".join([run.method, "planted" if run.planted else "fixed", *pairs])


def keep_log(log: Path, target: Path, private: Mapping[str, str]) -> None:
    """Compresses the log, without what describes the machine that it was made on."""
    lines = []
    for line in log.read_text().splitlines():
        if line.startswith('{"Event":"SparkListenerEnvironmentUpdate"'):
            event = json.loads(line)
            for part in ("Hadoop Properties", "System Properties", "Classpath Entries"):
                event[part] = {}
            line = json.dumps(event, separators=(",", ":"))
        for text, replacement in private.items():
            line = line.replace(text, replacement)
        lines.append(line + "\n")
    target.write_bytes(zstandard.compress("".join(lines).encode(), 12))


def record_in_one_jvm(jvm: Jvm, runs: list[Run], scratch: Path, output: Path) -> None:
    tool = provide(f"spark{jvm.spark}")
    home = tool / "home"
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    classes = compile_jobs(home, scratch)
    warm_up = Run("", "pipeline", True, {"spark.master": "local[32]"}, jvm)
    shape = f"tc qdisc add dev lo root tbf rate {jvm.link} burst 128kb latency 50ms; "
    setup = f'set -e; ip link set lo up; {shape if jvm.link else ""}hostname localhost; exec "$@"'
    command = [
        *("unshare", "-rnu", "sh", "-c", setup, "sh", f"{home}/bin/spark-submit"),
        *("--class", "SparkJobs", "--driver-memory", jvm.heap, "--driver-class-path", str(classes)),
        *("--driver-java-options", f"-XX:TieredStopAtLevel=1 {jvm.options}"),
        *("--conf", "spark.ui.enabled=false", "--conf", "spark.log.level=ERROR"),
        *("--conf", f"spark.executor.extraClassPath={classes}", "spark-internal"),
        *(argument(run, scratch) for run in [warm_up, *runs]),
    ]
    environment = os.environ | {
        "SPARK_HOME": str(home),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_SCALA_VERSION": {3: "2.12", 4: "2.13"}[jvm.spark],
    }
    with open(scratch / "output", "w") as log:
        subprocess.run(command, cwd=scratch, env=environment, stdout=log, stderr=log, check=True)
    for run in runs:
        if run.name:
            (written,) = (scratch / run.name).glob("[!.]*")
            private = {str(scratch): "/data", str(tool): "/opt/spark"}
            keep_log(written, output / f"{run.name}.zstd", private)


def record(names: list[str], scratch: Path, output: Path) -> None:
    """Records the cases whose names start with one of `names`."""
    by_jvm: dict[Jvm, list[Run]] = {}
    for name, run in all_runs():
        if name.startswith(tuple(names)):
            by_jvm.setdefault(run.jvm, []).append(run)
    for number, (jvm, runs) in enumerate(by_jvm.items()):
        print(f"Recording {', '.join(run.name for run in runs if run.name)}", flush=True)
        record_in_one_jvm(jvm, runs, scratch / f"jvm-{number}", output)
