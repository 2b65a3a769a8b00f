"""`flockprof place` on shuffled stencils, against the best boxes and against METIS's gpmetis."""

import math
from collections import Counter, defaultdict
from pathlib import Path

from measure import PROGRAM, SCRATCH, best_of, verdict
from stencils import Stencil, on_node_share, write_mosaic

STENCILS = [
    Stencil((8, 8, 8), 64),
    Stencil((16, 16, 16), 64),
    Stencil((16, 16, 16), 128),
    Stencil((32, 32, 16), 128),
    Stencil((32, 32, 16), 64, periodic=False),
    Stencil((32, 32, 16), 128, weights=(8, 4, 1)),
    Stencil((24, 24, 18), 36),
    Stencil((20, 20, 20), 125, periodic=False),
    Stencil((32, 32, 16), 128, diagonal_weight=1),
]


def write_metis_graph(path: Path, cells: list[tuple[int, int, int]]) -> None:
    edges: dict[int, Counter[int]] = defaultdict(Counter)
    for source, destination, weight in cells:
        edges[source][destination] += weight
    lines = [f"{len(edges)} {sum(map(len, edges.values())) // 2} 001"]
    for rank in range(len(edges)):
        lines.append(" ".join(f"{other + 1} {weight}" for other, weight in edges[rank].items()))
    path.write_text("\n".join(lines) + "\n")


def compare(stencil: Stencil) -> tuple[float, float]:
    """Points below the best boxes, and CPU time over METIS's."""
    mosaic, graph, order = (SCRATCH / f"stencil.{kind}" for kind in ("csv", "graph", "order"))
    cells = stencil.shuffled_cells()
    size = stencil.ranks_per_node
    nodes = math.prod(stencil.shape) // size
    write_mosaic(mosaic, cells)
    write_metis_graph(graph, cells)

    ours = best_of(3, [PROGRAM, "place", mosaic, "-n", str(size), "-o", order])
    metis = best_of(3, ["gpmetis", "-ufactor=1", graph, str(nodes)])
    share = on_node_share(cells, order.read_text(), size)
    parts = Path(f"{graph}.part.{nodes}").read_text().split()
    kept = sum(weight for a, b, weight in cells if parts[a] == parts[b])
    boxes = stencil.best_box_share()
    print(
        f"{stencil}: {share:.2f}% in {ours.cpu_seconds:.3f} s; boxes {boxes:.2f}%"
        f"; METIS {100 * kept / sum(cell[2] for cell in cells):.2f}% in {metis.cpu_seconds:.3f} s"
        f"{'' if set(Counter(parts).values()) == {size} else ', with wrong sizes'}"
    )
    return boxes - share, ours.cpu_seconds / metis.cpu_seconds


if __name__ == "__main__":
    SCRATCH.mkdir(parents=True, exist_ok=True)
    gaps, times = zip(*map(compare, STENCILS), strict=True)
    verdict("most points below the best boxes", max(gaps), at_most=2)
    verdict("most CPU over METIS's", max(times), at_most=10)
