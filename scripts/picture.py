"""Makes docs/report.png, the README's picture: two views of one recording's report.

Usage: $(scripts/provide python)/bin/python scripts/picture.py [RECORDING]
Without a recording, it records examples/nightly_orders.py on real Spark. Use a quiet machine.
"""

import importlib
import io
import json
import sys
import tempfile
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "tests" / "e2e"))
chromium = importlib.import_module("chromium")
harness = importlib.import_module("harness")

WIDTH, HEIGHT, GAP = 900, 1280, 12
SPARK_SETTINGS = """spark.master local[2,2]
spark.sql.shuffle.partitions 8
spark.sql.adaptive.enabled false
spark.sql.autoBroadcastJoinThreshold -1
"""


def record(folder: Path) -> Path:
    job = (ROOT / "examples" / "nightly_orders.py").read_text()
    job = job.replace("/tmp/warehouse", str(folder)).replace("1_200_000", "3_000_000")
    (folder / "nightly_orders.py").write_text(job)
    (folder / "spark-defaults.conf").write_text(SPARK_SETTINGS)
    environment = harness.spark_environment(3) | {"SPARK_CONF_DIR": str(folder)}
    command = ["run", "--jvm", "-i", "500ms", "--", "spark-submit", "nightly_orders.py"]
    harness.flockprof(*command, cwd=folder, env=environment)
    return folder / "job.db"


def draw(recording: Path, page: Path) -> None:
    picture = Image.new("RGB", (2 * WIDTH + GAP, HEIGHT), "white")
    size = {"width": WIDTH, "height": HEIGHT}
    with chromium.launch() as browser:
        report = json.loads(harness.flockprof("report", recording, "--json", "-o", page).stdout)
        stage = max(report["stages"], key=lambda row: row["duration_ms"])["stage"]
        for position, fragment in enumerate(["", f"view=timeline&stage={stage}&theme=dark"]):
            with chromium.report_tab(browser, viewport=size) as tab:
                chromium.visit(tab, page, fragment)
                picture.paste(
                    Image.open(io.BytesIO(tab.screenshot())), (position * (WIDTH + GAP), 0)
                )
    small = picture.quantize(256, Image.Quantize.MEDIANCUT, dither=Image.Dither.NONE)
    small.save(ROOT / "docs" / "report.png", optimize=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        chosen = Path(sys.argv[1]) if len(sys.argv) > 1 else record(Path(scratch))
        draw(chosen, Path(scratch) / "report.html")
