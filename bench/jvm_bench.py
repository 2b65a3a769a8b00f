"""The JVM agent beside async-profiler, on one Spark job sampled every 10 ms.

JDKS names the JDKs to try ("17", or "8 11 17 21 25"), and ROUNDS the runs of each kind.
"""

import os
import shutil
import statistics
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from measure import BUILD, PROGRAM, ROOT, SCRATCH, measure, offline, provide, verdict

FOLDER = SCRATCH / "jvm"
AGENT = BUILD / "lib" / "flockprof" / "libflockprof-jvm.so"
OPENED_PACKAGES = ["sun.nio.ch", "java.nio", "java.lang.invoke", "java.util", "sun.security.action"]


@dataclass
class Results:
    cpu_seconds: list[float] = field(default_factory=list)
    handler_us: list[float] = field(default_factory=list)
    task_samples: int = 0
    incomplete: int = 0

    def count_stacks(self, folded: str) -> None:
        for line in folded.splitlines():
            stack, count = line.rsplit(" ", 1)
            frames = stack.replace("/", ".").split(";")
            self.task_samples += int(count)
            self.incomplete += 0 if frames[0].endswith("Thread.run") else int(count)

    def incomplete_percent(self) -> float:
        return 100 * self.incomplete / self.task_samples


def job_command(jdk: int, options: list[str]) -> list[str | Path]:
    java = provide(f"jdk{jdk}") / "home" / "bin" / "java"
    jars = provide("spark4" if jdk >= 17 else "spark3") / "home" / "jars"
    opens = [f"--add-opens=java.base/{name}=ALL-UNNAMED" for name in OPENED_PACKAGES if jdk > 8]
    return [java, "-Xmx1g", *opens, *options, "-cp", f"{FOLDER}:{jars}/*", "Job"]


def run_job(jdk: int, options: list[str], results: Results) -> None:
    times = FOLDER / "times"
    times.unlink(missing_ok=True)
    environment = {
        "SPARK_LOCAL_IP": "127.0.0.1",
        "LD_PRELOAD": str(FOLDER / "handler_timer.so"),
        "HANDLER_TIMES": str(times),
    }
    cost = measure(offline(job_command(jdk, options)), os.environ | environment)
    results.cpu_seconds.append(cost.cpu_seconds)
    if times.exists():
        results.handler_us.append(float(times.read_text().split()[1]))


def run_ours(jdk: int, results: Results) -> None:
    shutil.rmtree(FOLDER / "ours", ignore_errors=True)
    run_job(jdk, [f"-agentpath:{AGENT}=sampling,dir={FOLDER}/ours"], results)
    export = [PROGRAM, "export", FOLDER / "ours", "--format", "folded", "--tasks"]
    results.count_stacks(subprocess.check_output(list(map(str, export)), text=True))


def run_peer(jdk: int, results: Results) -> None:
    library, output = provide("async-profiler") / "libasyncProfiler.so", FOLDER / "peer.txt"
    options = f"start,event=ctimer,interval=10ms,threads,collapsed,file={output}"
    run_job(jdk, [f"-agentpath:{library}={options}"], results)
    lines = [line.split(";", 1) for line in output.read_text().splitlines()]
    results.count_stacks("\n".join(line[1] for line in lines if "Executor task" in line[0]))


def compare(jdk: int, rounds: int) -> None:
    plain, ours, peer = Results(), Results(), Results()
    for _ in range(rounds):
        run_job(jdk, [], plain)
        run_ours(jdk, ours)
        run_peer(jdk, peer)
    print(f"JDK {jdk}, medians of {rounds} runs")
    base = statistics.median(plain.cpu_seconds)
    for name, results in ("no profiler", plain), ("flockprof", ours), ("async-profiler", peer):
        runs = " ".join(f"{seconds:.1f}" for seconds in results.cpu_seconds)
        line = f"  {name:15} {statistics.median(results.cpu_seconds):5.1f} s of CPU ({runs})"
        if results.task_samples:
            line += f", {results.incomplete_percent():.1f}% of {results.task_samples} incomplete"
        if results.handler_us:
            line += f", {statistics.median(results.handler_us):.0f} us a sample"
        print(line, flush=True)
    if jdk == 17:
        growth = 100 * (statistics.median(ours.cpu_seconds) / base - 1)
        ratio = statistics.median(ours.handler_us) / statistics.median(peer.handler_us)
        verdict("growth of the job's CPU, %", growth, at_most=2)
        verdict("cost of a sample over the peer's", ratio, at_most=1)
        verdict("incomplete stacks, %", ours.incomplete_percent(), at_most=5)


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    sources, jars = ROOT / "bench" / "jvm", provide("spark3") / "home" / "jars"
    subprocess.run(["cmake", "--build", str(BUILD), "--target", "handler_timer"], check=True)
    javac = ["javac", "--release", "8", "-proc:none", "-nowarn", "-cp", f"{jars}/*", "-d", "."]
    subprocess.run([*javac, str(sources / "Job.java")], cwd=FOLDER, check=True)
    for jdk in os.environ.get("JDKS", "17").split():
        compare(int(jdk), int(os.environ.get("ROUNDS", "7")))


if __name__ == "__main__":
    main()
