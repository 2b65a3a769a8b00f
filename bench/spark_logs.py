"""Event logs for benchmarks, packed at zstd level 1 as Spark packs them, and kept between runs.

Usage: spark_logs.py TASKS   Makes a log of that many tasks, and prints its path.
"""

import json
import random
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import zstandard
from measure import CORPUS, ROOT, SCRATCH

FIXTURE = next((ROOT / "tests/fixtures/spark/logs/spark3-plain").iterdir())
FOLDER = SCRATCH / "spark-logs"
SLOTS = 64
TASK_MS = 400
# So many that none comes round again within zstd's window.
METRIC_VARIANTS = 2048
TIMESTAMP = re.compile(r'(?<=":)1\d{12}(?=[,}])')


@dataclass(frozen=True)
class Log:
    path: Path
    plain_bytes: int


def megabytes(logs: Iterable[Log]) -> float:
    return sum(log.plain_bytes for log in logs) / 1e6


def unpack(path: Path) -> bytes:
    if path.suffix != ".zstd":
        return path.read_bytes()
    decoder = zstandard.ZstdDecompressor(max_window_size=1 << 31)
    return decoder.stream_reader(path.read_bytes(), read_across_frames=True).read()


def packed(name: str, pieces: Callable[[], Iterable[bytes]]) -> Log:
    path, size_file = FOLDER / f"{name}.zstd", FOLDER / f"{name}.size"
    if not size_file.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        with zstandard.ZstdCompressor(level=1).stream_writer(path.open("wb")) as writer:
            size = sum(writer.write(piece) for piece in pieces())
        size_file.write_text(str(size))
    return Log(path, int(size_file.read_text()))


def repacked(path: Path) -> Log:
    return packed(f"{path.parent.name}-{path.stem}", lambda: [unpack(path)])


def corpus_logs() -> list[Log]:
    paths = sorted(CORPUS.glob("spark/rapids/logs/*/*")) if CORPUS else []
    return [repacked(path) for path in paths if path.is_file()]


def to_line(event: Any) -> str:
    return json.dumps(event, separators=(",", ":"), ensure_ascii=False) + "\n"


def varied(metrics: Any, rng: random.Random) -> Any:
    """The same keys, with each figure between a quarter of itself and four times itself."""
    if isinstance(metrics, list):
        return [varied(item, rng) for item in metrics]
    if isinstance(metrics, dict):
        return {key: item if key == "ID" else varied(item, rng) for key, item in metrics.items()}
    if type(metrics) is int or (isinstance(metrics, str) and metrics.isdigit()):
        return type(metrics)(round(int(metrics) * 4 ** rng.uniform(-1, 1)))
    return metrics


def task_template(event: Any, rng: random.Random) -> str:
    """The event's line, with `%(name)d` for what tells one task from the next."""
    info = event["Task Info"]
    fields = {"Task ID": "id", "Index": "index", "Partition ID": "index", "Launch Time": "launch"}
    fields |= {"Finish Time": "finish"} if info["Finish Time"] else {}
    info = info | {key: f"<{name}>" for key, name in fields.items()}
    event = event | {"Task Info": info | {"Accumulables": varied(info["Accumulables"], rng)}}
    if "Task Metrics" in event:
        event["Task Metrics"] = varied(event["Task Metrics"], rng)
    return re.sub(r'"<(\w+)>"', r"%(\1)d", to_line(event).replace("%", "%%"))


def task_lines(start: Any, end: Any, count: int) -> Iterator[str]:
    rng = random.Random(count)
    start_line = task_template(start, rng)
    end_lines = [task_template(end, rng) for _ in range(METRIC_VARIANTS)]
    for index in range(count):
        launch = start["Task Info"]["Launch Time"] + index * TASK_MS // SLOTS
        finish = launch + rng.randrange(TASK_MS // 2, TASK_MS)
        task = {"id": 1000 + index, "index": index, "launch": launch, "finish": finish}
        yield start_line % task + end_lines[index % METRIC_VARIANTS] % task


def large_log_lines(task_count: int) -> Iterator[str]:
    """The fixture that real Spark wrote, with that many tasks in its stage of most metrics."""
    events = [json.loads(line) for line in FIXTURE.read_text().splitlines()]
    ends = [event for event in events if event["Event"] == "SparkListenerTaskEnd"]
    end = max(ends, key=lambda event: len(event["Task Info"]["Accumulables"]))
    stage = end["Stage ID"]
    start = next(event for event in events if "Task Info" in event and event["Stage ID"] == stage)
    delay_ms = 0
    for event in events:
        for info in [event.get("Stage Info", {}), *event.get("Stage Infos", [])]:
            if info.get("Stage ID") == stage:
                info["Number of Tasks"] = task_count
        if event is start:
            yield from task_lines(start, end, task_count)
            delay_ms = task_count * TASK_MS // SLOTS + TASK_MS
        elif event.get("Stage ID") != stage:
            yield delayed(to_line(event), start["Task Info"]["Launch Time"], delay_ms)


def delayed(line: str, after_ms: int, delay_ms: int) -> str:
    return TIMESTAMP.sub(lambda ms: str(int(ms[0]) + delay_ms * (int(ms[0]) > after_ms)), line)


def large_log(task_count: int) -> Log:
    return packed(f"tasks-{task_count}", lambda: map(str.encode, large_log_lines(task_count)))


def fleet(name: str, seeds: list[bytes], count: int) -> list[Log]:
    """That many logs in one folder: the seeds in turn, each time under a new application id."""
    folder = FOLDER / name
    folder.mkdir(parents=True, exist_ok=True)
    packer = zstandard.ZstdCompressor(level=1)
    pieces = []
    for seed in seeds:
        found = re.search(rb'"App ID": ?"([^"]*)', seed)
        assert found, "a seed has no application id"
        head, tail = seed[: found.start(1)], seed[found.end(1) :]
        pieces.append((packer.compress(head), packer.compress(tail), len(head) + len(tail)))
    logs = []
    for number in range(count):
        head, tail, size = pieces[number % len(pieces)]
        app_id = f"application_1700000000000_{number:05}"
        path = folder / f"{app_id}.zstd"
        if not path.exists():
            path.write_bytes(head + packer.compress(app_id.encode()) + tail)
        logs.append(Log(path, size + len(app_id)))
    return logs


if __name__ == "__main__":
    print(large_log(int(sys.argv[1])).path)
