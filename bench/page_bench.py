"""The HTML report's size, time to open and time to zoom, on large constructed runs."""

import importlib
import statistics
import sys
from pathlib import Path
from typing import Any

from measure import PROGRAM, ROOT, SCRATCH, measure, verdict

sys.path.append(str(ROOT / "tests" / "e2e"))
chromium = importlib.import_module("chromium")
constructed = importlib.import_module("constructed")

FOLDER = SCRATCH / "page"
ROUNDS = 3
# The time from the start of loading until the first frame after the view was built.
OPENED = """new Promise((done) => {
  const look = () => document.querySelector("main")
    ? setTimeout(() => done(performance.now())) : requestAnimationFrame(look);
  requestAnimationFrame(look);
})"""
# Each step zooms in by a tenth, as the wheel does, and lasts until its frame is drawn.
ZOOM_STEPS = """async () => {
  const times = [];
  for (let step = 0; step < 20; step++) {
    const start = performance.now();
    document.querySelector(".track canvas").dispatchEvent(
      new WheelEvent("wheel", { ctrlKey: true, deltaY: -15, clientX: 700 }));
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    times.push(performance.now() - start);
  }
  return times;
}"""


def inputs() -> tuple[Path, Path]:
    log, recording, made = FOLDER / "million.log", FOLDER / "cluster.db", FOLDER / "made"
    if not made.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        job = constructed.Job(stages=50, tasks=20_000, executors=500, slots=4, task_ms=6000)
        constructed.write_log(log, job)
        names = [f"node-{number}" for number in range(500)]
        constructed.write_cluster(recording, names, 3600, odd="node-317", spike="node-42")
        made.touch()
    return log, recording


def cpu_seconds(devtools: Any) -> float:
    metrics = devtools.send("Performance.getMetrics")["metrics"]
    return next(float(metric["value"]) for metric in metrics if metric["name"] == "ThreadTime")


def open_and_zoom(browser: Any, page: Path, view: str) -> tuple[float, ...]:
    """Seconds to open and milliseconds a step: by the clock, and in the page's own thread's CPU."""
    with chromium.report_tab(browser) as tab:
        devtools = tab.context.new_cdp_session(tab)
        devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
        tab.add_init_script(f"window.opened = {OPENED}")
        tab.goto(f"{page.as_uri()}#view={view}")
        open_seconds, open_cpu = tab.evaluate("window.opened") / 1000, cpu_seconds(devtools)
        steps = tab.evaluate(ZOOM_STEPS)
        step_cpu = 1000 * (cpu_seconds(devtools) - open_cpu) / len(steps)
        return open_seconds, open_cpu, statistics.median(steps), step_cpu


def bench(browser: Any, title: str, paths: list[Path], views: list[str]) -> None:
    page = FOLDER / f"{'-'.join(path.stem for path in paths)}.html"
    cost = measure([PROGRAM, "report", *paths, "-o", page])
    print(f"{title}: written in {cost.cpu_seconds:.1f} s of CPU and {cost.peak_megabytes:.0f} MB")
    verdict(f"{title}, MB", page.stat().st_size / 1e6, at_most=10)
    for view in views:
        rounds = [open_and_zoom(browser, page, view) for _ in range(ROUNDS)]
        opened, open_cpu, step, step_cpu = map(min, zip(*rounds, strict=True))
        verdict(f"{title}, {view}, seconds to open (CPU {open_cpu:.2f})", opened, at_most=2)
        verdict(f"{title}, {view}, ms a step of zoom (CPU {step_cpu:.0f})", step, at_most=50)


if __name__ == "__main__":
    million, cluster = inputs()
    with chromium.launch() as launched:
        bench(launched, "1,000,000 tasks", [million], ["overview", "timeline"])
        bench(launched, "500 nodes for an hour", [cluster], ["overview", "nodes"])
        bench(launched, "both", [cluster, million], ["timeline"])
