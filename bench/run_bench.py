"""What the recorder costs with 2,000 simulated nodes, and a run on 100 real sshd nodes."""

import os
import shlex
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

from measure import BUILD, PROGRAM, ROOT, SCRATCH, verdict

SECONDS = 20
RECORDING = SCRATCH / "run.db"
# The job reports the CPU ticks of its parent, the recorder, before and after it sleeps.
JOB = ["sh", "-c", f"cat /proc/$PPID/stat; sleep {SECONDS}; cat /proc/$PPID/stat"]


def query(sql: str) -> tuple[float, ...]:
    with closing(sqlite3.connect(RECORDING)) as database:
        return tuple(database.execute(sql).fetchone())


def record(title: str, count: int, command: list[str]) -> float:
    """Prints what came of the run, and returns the cores that the recorder used during the job."""
    began = time.time()
    result = subprocess.run([*command, *JOB], capture_output=True, text=True)
    if result.returncode:
        sys.exit(result.stderr[-2000:])
    ended = time.time()
    before, after = ([int(n) for n in line.split()[3:]] for line in result.stdout.splitlines())
    ticks = sum(after[10:12]) - sum(before[10:12])
    resident = after[20] * os.sysconf("SC_PAGESIZE")
    job_start, job_end = query("SELECT job_start_ns / 1e9, job_end_ns / 1e9 FROM run")
    nodes, fewest = query(
        "SELECT count(*), min(n) FROM (SELECT count(*) AS n FROM host_samples GROUP BY stream_id)"
    )
    print(
        f"{title}: job started after {job_start - began:.1f} s, reported {ended - job_end:.1f} s"
        f" after its end; recorder {resident / 1e6:.0f} MB;"
        f" {RECORDING.stat().st_size / count / SECONDS / 1e3:.1f} kB a node and second"
    )
    verdict(
        f"{title}, nodes recorded to the end",
        nodes - query("SELECT count(*) FROM gaps")[0],
        at_least=count,
    )
    verdict(f"{title}, fewest samples of a node in {SECONDS} s", fewest, at_least=SECONDS + 1)
    return ticks / os.sysconf("SC_CLK_TCK") / (job_end - job_start)


def run_command(count: int) -> list[str]:
    return [str(PROGRAM), "run", "-fo", str(RECORDING), "--nodes", f"node[1-{count}]"]


def simulated(count: int) -> None:
    subprocess.run(
        ["cmake", "--build", BUILD, "-t", "simulated-node"], check=True, stdout=subprocess.DEVNULL
    )
    launcher = shlex.quote(str(SCRATCH / "simulated-node")) + " {node}"
    title = f"{count:,} simulated nodes"
    cores = record(title, count, [*run_command(count), "--launcher", launcher])
    verdict(f"{title}, cores used by the recorder", cores, at_most=1)
    [kept] = query(
        """SELECT 100.0 * sum(kept) / sum(sent) FROM
           (SELECT count(*) AS kept, max(forks) + 1 AS sent FROM host_samples GROUP BY stream_id)"""
    )
    verdict(f"{title}, per cent of the samples kept", kept, at_least=100)


def real(count: int) -> None:
    sys.path.append(str(Path(ROOT, "tests", "e2e")))
    from cluster import Cluster, why_not

    if reason := why_not():
        print(f"{count} sshd nodes: skipped, since {reason}")
        return
    with Cluster(count) as cluster:
        cores = record(f"{count} sshd nodes", count, cluster.command(*run_command(count)))
        print(f"{count} sshd nodes: the recorder used {cores:.3f} cores")


if __name__ == "__main__":
    SCRATCH.mkdir(parents=True, exist_ok=True)
    simulated(2000)
    real(100)
    RECORDING.unlink()
