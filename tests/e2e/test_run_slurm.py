"""`flockprof run --slurm` on a real Slurm."""

import shutil
import subprocess
from pathlib import Path

import pytest
from cluster import BASE, Cluster, why_not
from harness import PROGRAM
from recordings import query, sample_times, wait_until

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(why_not() is not None, reason=str(why_not())),
    pytest.mark.skipif(not shutil.which("slurmd"), reason="Slurm is not installed"),
]
CONFIGURED = f"SLURM_CONF={BASE}/slurm/slurm.conf"


def test_agents_share_the_allocation_with_a_job_that_fills_it(tmp_path):
    with Cluster(2) as cluster:
        shutil.copy(Path(__file__).with_name("slurm-up.sh"), f"/proc/{cluster.init.pid}/root{BASE}")
        cluster.sh(f"{BASE}/slurm-up.sh configure && {BASE}/slurm-up.sh controller")
        for node in cluster.nodes:
            cluster.sh(f"{BASE}/slurm-up.sh node", node)
        wait_until(lambda: cluster.sh(f"{CONFIGURED} sinfo -ho '%t %D'") == "idle 2\n")
        allocate = [CONFIGURED, "salloc", "--nodes=2", "--ntasks-per-node=2", "--mem=1000"]
        job = ["srun", "--chdir=/", "sh", "-c", "sleep 3; hostname; exit 5"]
        run = [PROGRAM, "run", "--slurm", "-i", "200ms", "--", *job]
        result = subprocess.run(
            cluster.command(*allocate, *run, cwd=tmp_path),
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert result.returncode == 5 and "warning" not in result.stderr, result.stderr
        assert sorted(result.stdout.split()) == ["node1", "node1", "node2", "node2"]
        assert not any(
            "flockprof" in name for node in cluster.nodes for name in cluster.leftovers(node)
        )
    for node in cluster.nodes:
        assert len(sample_times(tmp_path / "job.db", node)) >= 15
    sleepers = "SELECT DISTINCT stream_id, pid FROM processes WHERE program = 'sleep' AND has_token"
    assert len(query(tmp_path / "job.db", sleepers)) == 4
