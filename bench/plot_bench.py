"""The memory and CPU that patmat needs to plot a stencil of 131,072 ranks."""

import itertools
from pathlib import Path

from measure import PROGRAM, SCRATCH, best_of, verdict

RANKS_PER_NODE = "128"


def write_stencil(path: Path, shape: tuple[int, int, int]) -> None:
    """Each rank of a periodic grid sends to its six neighbours."""
    nx, ny, nz = shape
    with path.open("w") as out:
        out.write("source,destination,bytes\n")
        for rank, (z, y, x) in enumerate(itertools.product(range(nz), range(ny), range(nx))):
            for step in (-1, 1):
                out.write(f"{rank},{(z * ny + y) * nx + (x + step) % nx},8000\n")
                out.write(f"{rank},{(z * ny + (y + step) % ny) * nx + x},4000\n")
                out.write(f"{rank},{((z + step) % nz * ny + y) * nx + x},2000\n")


def main() -> None:
    SCRATCH.mkdir(parents=True, exist_ok=True)
    mosaic = SCRATCH / "plotted-stencil.csv"
    for shape in (16, 16, 16), (64, 64, 32):
        write_stencil(mosaic, shape)
        for extension in "png", "svg", "pdf":
            picture = mosaic.with_suffix(f".{extension}")
            options = ["-n", RANKS_PER_NODE, "-m", "plot", "-o", str(picture)]
            cost = best_of(3, [PROGRAM, "patmat", "-i", mosaic, *options])
            ranks = shape[0] * shape[1] * shape[2]
            what = f"{ranks:,} ranks as {extension} in {cost.cpu_seconds:.2f} CPU s, peak MB"
            verdict(what, cost.peak_megabytes, at_most=200)


if __name__ == "__main__":
    main()
