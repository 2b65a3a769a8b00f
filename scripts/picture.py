"""Makes docs/report.png, the README's picture: two views of one recording's report.

Usage: $(scripts/provide python)/bin/python scripts/picture.py RECORDING
The recording is one of a Spark job with --jvm, such as the one that `make demo` leaves.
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

WIDTH, HEIGHT, GAP = 900, 1080, 12
COLOURS = 160


def main(recording: str) -> None:
    picture = Image.new("RGB", (2 * WIDTH + GAP, HEIGHT), "white")
    size = {"width": WIDTH, "height": HEIGHT}
    with tempfile.TemporaryDirectory() as folder, chromium.launch() as browser:
        page = Path(folder) / "report.html"
        report = json.loads(harness.flockprof("report", recording, "--json", "-o", page).stdout)
        stage = max(report["stages"], key=lambda row: row["duration_ms"])["stage"]
        for position, fragment in enumerate(["", f"view=timeline&stage={stage}&theme=dark"]):
            with chromium.report_tab(browser, viewport=size) as tab:
                chromium.visit(tab, page, fragment)
                picture.paste(
                    Image.open(io.BytesIO(tab.screenshot())), (position * (WIDTH + GAP), 0)
                )
    small = picture.quantize(COLOURS, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)
    small.save(ROOT / "docs" / "report.png", optimize=True)


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) == 2 else sys.exit(__doc__))
