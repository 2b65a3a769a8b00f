"""Real runs on sshd nodes, each with one fault at a random moment."""

import contextlib
import random
import subprocess
import time

import pytest
from cluster import Cluster, why_not
from harness import PROGRAM, flockprof
from recordings import query, sample_times, wait_until

pytestmark = [pytest.mark.slow, pytest.mark.skipif(why_not() is not None, reason=str(why_not()))]

RUNS = 200
JOB = "echo $$ $PPID; read _; echo result; exit 7"
FAULTS = {
    "kill the controller": ("kill -9 {controller}", None),
    "kill the job": ("kill -9 {job}", None),
    "kill an agent": ("kill -9 {agent}", "node2"),
    "stop an agent": ("kill -STOP {agent}", "node2"),
    "kill an ssh": ("kill -9 $(grep -l '^ssh.*node2' -a /proc/[0-9]*/cmdline | cut -d/ -f3)", None),
    "cut a link": ("ip link set v2 down", None),
    "fill the disk": ("cat /dev/zero >{folder}/filler 2>/dev/null || true", None),
    "close our pipe": ("true", None),
}


@pytest.fixture(scope="module")
def cluster():
    with Cluster(2) as running:
        running.sh("mkdir /run/disk && mount -t tmpfs -o size=4m tmpfs /run/disk")
        yield running


@pytest.mark.parametrize("seed", range(RUNS))
def test_nothing_is_lost_or_left(cluster, seed, tmp_path):
    fault = list(FAULTS)[seed % len(FAULTS)]
    script, node = FAULTS[fault]
    cluster.sh("rm -f /run/disk/*; ip link set v2 up; ip neigh flush all")
    options = [
        "--jvm",
        "-i",
        "50ms",
        "--timeout",
        "2",
        "--nodes",
        "node1,op@node2",
        "-o",
        "/run/disk/job.db",
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    run = subprocess.Popen(
        cluster.command(PROGRAM, "run", *options, "sh", "-c", JOB), text=True, **pipes
    )
    job, controller = run.stdout.readline().split()
    agent = cluster.sh("grep -lx flockprof-node /proc/[0-9]*/comm | cut -d/ -f3", "node2").strip()
    time.sleep(random.Random(seed).triangular(0, 4, 0))

    struck_at = time.time()
    cluster.sh(script.format(job=job, controller=controller, agent=agent, folder="/run/disk"), node)
    if fault == "close our pipe":
        run.stderr.close()
    time.sleep(random.Random(-seed).random() * 0.7)
    with contextlib.suppress(BrokenPipeError):
        run.stdin.close()
    assert run.stdout.read() == ("" if fault == "kill the job" else "result\n")
    assert run.wait() in {"kill the controller": (-9, 137), "kill the job": (137,)}.get(fault, (7,))
    cluster.sh(f"kill -CONT {agent} 2>/dev/null || true", "node2")

    cluster.sh(f"cp /run/disk/job.db* {tmp_path}")
    flockprof("report", tmp_path / "job.db")
    assert query(tmp_path / "job.db", "PRAGMA integrity_check") == [("ok",)]
    for name in cluster.nodes:
        assert sample_times(tmp_path / "job.db", name)[-1] > struck_at - 2
        wait_until(lambda name=name: not cluster.leftovers(name), 10)
    wait_until(
        lambda: not cluster.sh("cat /proc/[0-9]*/comm 2>/dev/null | grep flockprof || true"), 10
    )
