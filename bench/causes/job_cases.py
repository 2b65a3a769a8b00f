"""Jobs with real trouble on the node, in a JVM or in MPI, and how to record them. Needs root."""

import os
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import zstandard
from measure import BUILD, ROOT, provide

from causes import spark_cases

RANKS_SOURCE = ROOT / "tests" / "fixtures" / "mpi" / "ranks.c"


@dataclass(frozen=True)
class Case:
    """`beside` runs outside the job, and `quota` limits it. The twin has neither."""

    name: str
    kind: str
    job: str
    fixed_job: str = ""
    flags: str = ""
    beside: str = ""
    quota: float = 0
    link: str = ""


def spin(rounds: int, processes: int = 1) -> str:
    return f"awk 'BEGIN {{ for (i = 0; i < {rounds}e6; i++) sum += i }}' & " * processes + "wait"


def hog(processes: int, prefix: str = "") -> str:
    return f"{prefix} ./backup /dev/zero & " * processes


def read_disk(times: int, processes: int = 1) -> str:
    once = "dd if=blocks of=/dev/null bs=1M iflag=direct status=none"
    return f"for i in $(seq {times}); do {once}; done & " * processes + "wait"


def java(mode: str, variant: str) -> str:
    return f"java -cp classes JvmJobs {mode} {variant}"


def spark(method: str, variant: str, slots: int) -> str:
    return (
        "$SPARK_HOME/bin/spark-submit --class SparkJobs --driver-class-path classes "
        "--driver-java-options -XX:TieredStopAtLevel=1 --conf spark.ui.enabled=false "
        f"spark-internal '{method} {variant} spark.master=local[{slots}]'"
    )


def mpi(arguments: str, two_nodes: bool = False) -> str:
    """Two nodes are two host names: Open MPI shares memory within one, and uses TCP between."""
    nodes = "--host node-a:2,node-b:2 --mca plm_rsh_agent ./enter " if two_nodes else ""
    return (
        f"mpirun --allow-run-as-root --oversubscribe --bind-to none -n 4 {nodes}"
        "--mca mpi_yield_when_idle 1 --mca btl self,vader,tcp --mca btl_tcp_if_include lo "
        f"--mca oob_tcp_if_include lo ./ranks {arguments}"
    )


ENTER = """#!/bin/sh
host=$1; shift
exec unshare -u sh -c "hostname $host; $*"
"""
SCRUB = "while :; do ./scrub if=blocks of=/dev/null bs=8M iflag=direct status=none; done & "

CASES = [
    Case("hog-all-cores", "cpu-contention", spin(60, 2), beside=hog(2)),
    Case(
        "hog-same-core",
        "cpu-contention",
        f"taskset -c 0 sh -c {shlex.quote(spin(60))}",
        beside=hog(1, "taskset -c 0"),
    ),
    Case("quota-one", "cpu-throttled", spin(50), quota=0.4),
    Case("quota-two", "cpu-throttled", spin(50, 2), quota=0.8),
    Case("disk-foreign", "disk-saturated", read_disk(3), beside=SCRUB),
    Case("disk-own", "disk-saturated", read_disk(6, 2), read_disk(3, 2)),
    Case("healthy-computing", "healthy", spin(60, 2)),
    Case("healthy-beside-hog", "healthy", "sleep 3", beside=hog(2)),
    Case("hot-regex", "hot-method", java("hot", "planted"), java("hot", "fixed"), "--jvm"),
    Case("lock-client", "lock-contention", java("lock", "planted"), java("lock", "fixed"), "--jvm"),
    Case(
        "ranks-one-slow",
        "mpi-imbalance",
        mpi("1 1 100 100 500 100"),
        mpi("1 1 200 200 200 200"),
        "--mpi",
    ),
    Case(
        "ranks-ramp",
        "mpi-imbalance",
        mpi("1 1 50 150 250 350"),
        mpi("1 1 200 200 200 200"),
        "--mpi",
    ),
    Case("healthy-ranks", "healthy", mpi("1 64 200 200 200 200"), flags="--mpi"),
    Case(
        "placed-apart",
        "mpi-placement",
        mpi("2 1024 100 100 100 100", True),
        mpi("1 1024 100 100 100 100", True),
        "--mpi",
        link="100mbit",
    ),
    Case(
        "placed-crosswise",
        "mpi-placement",
        mpi("3 256 200 200 200 200", True),
        mpi("1 256 200 200 200 200", True),
        "--mpi",
        link="40mbit",
    ),
    Case("hog-spark", "cpu-contention", spark("computeEvenly", "planted", 2), beside=hog(2)),
    Case(
        "hot-spark",
        "hot-method",
        spark("matchLines", "planted", 2),
        spark("matchLines", "fixed", 2),
        "--jvm",
    ),
    Case(
        "lock-spark",
        "lock-contention",
        spark("shareClient", "planted", 4),
        spark("shareClient", "fixed", 4),
        "--jvm",
    ),
]


def prepare(scratch: Path, home: Path) -> None:
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    spark_cases.compile_jobs(home, scratch)
    subprocess.run(["mpicc", "-O2", "-o", scratch / "ranks", RANKS_SOURCE], check=True)
    shutil.copy("/usr/bin/md5sum", scratch / "backup")
    shutil.copy("/usr/bin/dd", scratch / "scrub")
    (scratch / "enter").write_text(ENTER)
    (scratch / "enter").chmod(0o755)
    with open(scratch / "blocks", "wb") as blocks:
        blocks.write(os.urandom(1 << 20) * 256)
        os.fsync(blocks.fileno())


def make_cgroup(cores: float) -> Path:
    version_1 = Path("/sys/fs/cgroup/cpu/cpu.cfs_quota_us").exists()
    cgroup = Path("/sys/fs/cgroup/cpu" if version_1 else "/sys/fs/cgroup") / "flockprof-causes"
    cgroup.mkdir()
    (cgroup / ("cpu.cfs_quota_us" if version_1 else "cpu.max")).write_text(f"{cores * 1e5:.0f}")
    (cgroup / ("cpu.shares" if version_1 else "cpu.weight")).write_text(
        "262144" if version_1 else "10000"
    )
    return cgroup


def record_one(case: Case, planted: bool, scratch: Path, tool: Path, output: Path) -> None:
    """In namespaces of its own, where it sees no other process, and only paths under /mnt."""
    cgroup = make_cgroup(case.quota) if planted and case.quota else None
    job = case.job if planted else case.fixed_job or case.job
    if cgroup:
        job = f"echo $$ >{cgroup}/cgroup.procs; {job}"
    script = [
        "set -e; ip link set lo up; hostname localhost",
        f"mount -t tmpfs none /mnt; mkdir /mnt/job /mnt/spark; mount --bind {scratch} /mnt/job",
        f"mkdir /mnt/build; mount --bind {BUILD} /mnt/build",
        f"mount --bind {tool} /mnt/spark; cd /mnt/job",
        f"tc qdisc add dev lo root tbf rate {case.link} burst 128kb latency 200ms"
        * bool(case.link),
        case.beside * planted,
        f"flockprof run -f -o job.db -i 250ms {case.flags} -- sh -c {shlex.quote(job)}",
    ]
    environment = {
        "PATH": "/mnt/build/bin:/usr/sbin:/usr/bin",
        "HOME": "/mnt/job",
        "SPARK_HOME": "/mnt/spark/home",
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_SCALA_VERSION": "2.12",
    }
    name = case.name + ("" if planted else ".fixed")
    try:
        with open(scratch / f"{name}.out", "w") as log:
            command = ["unshare", "-pfnu", "--mount-proc", "sh", "-c", "\n".join(script)]
            subprocess.run(
                command, env=environment, stdout=log, stderr=log, check=True, timeout=120
            )
    finally:
        if cgroup:
            cgroup.rmdir()
    recording = (scratch / "job.db").read_bytes()
    (output / f"{name}.db.zstd").write_bytes(zstandard.compress(recording, 12))


def record(names: list[str], scratch: Path, output: Path) -> None:
    """Records the cases whose names start with one of `names`."""
    cases = [case for case in CASES if case.name.startswith(tuple(names))]
    if not cases:
        return
    tool = provide("spark3")
    prepare(scratch, tool / "home")
    for case in cases:
        print(f"Recording {case.name}", flush=True)
        for planted in (True,) if case.kind == "healthy" else (True, False):
            record_one(case, planted, scratch, tool, output)
