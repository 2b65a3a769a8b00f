"""`run --mpi` under a real srun, and the host file that `place` writes for it."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from cluster import BASE, Cluster, why_not
from harness import FIXTURES, PROGRAM, flockprof
from recordings import wait_until

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(why_not() is not None, reason=str(why_not())),
    pytest.mark.skipif(not shutil.which("slurmd"), reason="Slurm is not installed"),
]
CONFIGURED = f"SLURM_CONF={BASE}/slurm/slurm.conf"
JOB = """
set -e
launch="srun --chdir=/ --mpi=pmi2 -n 4"
"$0" run --mpi --slurm -o before.db -- $launch --distribution=cyclic "$1"
"$0" place before.db --format slurm -o hosts
SLURM_HOSTFILE=hosts "$0" run --mpi --slurm -o after.db -- $launch --distribution=arbitrary "$1"
"""


def test_srun_is_recorded_and_obeys_the_host_file(tmp_path):
    with Cluster(2) as cluster:
        shared = f"/proc/{cluster.init.pid}/root{BASE}"
        shutil.copy(Path(__file__).with_name("slurm-up.sh"), shared)
        ring = ["mpicc.mpich", "-w", "-pthread", FIXTURES / "mpi/ring.c", "-o", f"{shared}/ring"]
        subprocess.run(ring, check=True)
        cluster.sh(f"{BASE}/slurm-up.sh configure && {BASE}/slurm-up.sh controller")
        for node in cluster.nodes:
            cluster.sh(f"{BASE}/slurm-up.sh node", node)
        wait_until(lambda: cluster.sh(f"{CONFIGURED} sinfo -ho '%t %D'") == "idle 2\n")
        allocate = [CONFIGURED, "salloc", "--nodes=2", "--ntasks=4", "--mem=1000"]
        job = cluster.command(*allocate, "sh", "-c", JOB, PROGRAM, f"{BASE}/ring", cwd=tmp_path)
        result = subprocess.run(job, capture_output=True, text=True, timeout=120)
        assert result.returncode == 0, result.stderr
    for name, share in {"before.db": 0, "after.db": 60}.items():  # (2 + 4) / 10 of the ring
        report = json.loads(flockprof("report", "--json", tmp_path / name).stdout)
        assert report["mpi"]["on_node_percent"] == pytest.approx(share), result.stderr
