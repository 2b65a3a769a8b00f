"""Process grids whose best placement is known by construction."""

import itertools
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

Triple = tuple[int, ...]


@dataclass(frozen=True)
class Stencil:
    shape: Triple
    ranks_per_node: int
    periodic: bool = True
    weights: Triple = (1, 1, 1)  # across a face, by axis
    diagonal_weight: int = 0  # to the other 20 neighbours

    def __str__(self) -> str:
        points = 27 if self.diagonal_weight else 7
        return (
            f"{'x'.join(map(str, self.shape))} {'torus' if self.periodic else 'mesh'}, "
            f"{points}-point, weights {self.weights}, {self.ranks_per_node} a node"
        )

    def steps(self) -> Iterator[tuple[Triple, int]]:
        for step in itertools.product((-1, 0, 1), repeat=len(self.shape)):
            axes = [axis for axis, distance in enumerate(step) if distance]
            weight = self.weights[axes[0]] if len(axes) == 1 else self.diagonal_weight
            if axes and weight:
                yield step, weight

    def shuffled_cells(self, seed: int = 1) -> list[tuple[int, int, int]]:
        """(source, destination, weight), with the ranks numbered at random."""
        points = list(itertools.product(*map(range, self.shape)))
        random.Random(seed).shuffle(points)
        ranks = {point: rank for rank, point in enumerate(points)}
        steps = list(self.steps())
        cells = []
        for point, rank in ranks.items():
            for step, weight in steps:
                other = tuple(map(sum, zip(point, step, strict=True)))
                if self.periodic:
                    other = tuple(at % size for at, size in zip(other, self.shape, strict=True))
                if other in ranks:
                    cells.append((rank, ranks[other], weight))
        return cells

    def box_share(self, box: Triple) -> float:
        """The on-node percentage when every node is this box."""
        inside = total = 0
        for step, weight in self.steps():
            within = everywhere = weight
            for distance, side, size in zip(step, box, self.shape, strict=True):
                steps = size - (bool(distance) and not self.periodic)
                everywhere *= steps
                within *= size // side * (side - 1) if distance and side < size else steps
            inside += within
            total += everywhere
        return 100 * inside / total

    def best_box_share(self) -> float:
        sides = [[side for side in range(1, size + 1) if size % side == 0] for size in self.shape]
        boxes = (box for box in itertools.product(*sides) if math.prod(box) == self.ranks_per_node)
        return max(map(self.box_share, boxes))


def write_mosaic(path: Path, cells: list[tuple[int, int, int]]) -> None:
    path.write_text("source,destination,bytes\n" + "".join(f"{a},{b},{w}\n" for a, b, w in cells))


def on_node_share(cells: list[tuple[int, int, int]], order: str, ranks_per_node: int) -> float:
    """The percentage that an MPICH_RANK_ORDER gives, which must name every rank once."""
    ranks = [int(word) for word in order.replace(",", " ").split()]
    assert sorted(ranks) == list(range(len(ranks)))
    nodes = {rank: slot // ranks_per_node for slot, rank in enumerate(ranks)}
    return 100 * sum(w for a, b, w in cells if nodes[a] == nodes[b]) / sum(w for *_, w in cells)
