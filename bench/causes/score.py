"""Holds flockprof's answers against recorded jobs whose causes and reruns are known."""

import json
import statistics
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import zstandard


@dataclass(frozen=True)
class Verdict:
    name: str
    kind: str
    seconds: float
    findings: list[dict[str, Any]]
    saved: float  # by the twin; 0 for a healthy job

    @property
    def comes_first(self) -> bool:
        return bool(self.findings) and self.findings[0]["kind"] == self.kind

    @property
    def predicted(self) -> float:
        return float(sum(f["seconds_lost"] for f in self.findings if f["kind"] == self.kind))

    @property
    def error(self) -> float:
        return abs(self.predicted - self.saved) / abs(self.saved)

    @property
    def largest_share(self) -> float:
        return float(max((f["seconds_lost"] for f in self.findings), default=0) / self.seconds)


@dataclass(frozen=True)
class Rerun:
    name: str
    slots: int
    predicted: float
    real: float

    @property
    def error(self) -> float:
        return abs(self.predicted - self.real) / self.real


def unpack(folder: Path, name: str, scratch: Path) -> Path:
    """An event log is read as it is. A recording is kept compressed."""
    packed = folder / f"{name}.db.zstd"
    if not packed.exists():
        return folder / f"{name}.zstd"
    recording = scratch / f"{name}.db"
    recording.write_bytes(zstandard.decompress(packed.read_bytes()))
    return recording


def ask(program: Path, *arguments: str | Path) -> Any:
    answer = subprocess.run([program, *arguments, "--json"], check=True, capture_output=True)
    return json.loads(answer.stdout)


def judge_causes(program: Path, folder: Path) -> list[Verdict]:
    def judge(line: str) -> Verdict:
        name, kind = line.split("\t")
        planted = unpack(folder, name, Path(scratch))
        twin = planted if kind == "healthy" else unpack(folder, f"{name}.fixed", Path(scratch))
        times = ask(program, "diff", twin, planted)
        findings = ask(program, "report", planted)["findings"]
        return Verdict(name, kind, times["after_seconds"], findings, times["change_seconds"])

    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(2) as pool:
        return list(pool.map(judge, (folder / "cases.tsv").read_text().splitlines()[1:]))


def median_error(verdicts: list[Verdict]) -> float:
    return statistics.median(each.error for each in verdicts if each.kind != "healthy")


def judge_reruns(program: Path, folder: Path) -> list[Rerun]:
    """Predicts from the run on 4 slots."""
    applications = ask(program, "report", *folder.glob("whatif-*"))["applications"]
    real = {each["name"]: each["seconds"] for each in applications}
    reruns = []
    for base in sorted(folder.glob("whatif-*.4.zstd")):
        name = base.name.split(".")[0]
        for each in ask(program, "whatif", base, "--cores", "2,8,16")["predictions"]:
            slots = each["cores"]
            reruns.append(Rerun(name, slots, each["seconds"], real[f"{name}.{slots}"]))
    return reruns
