"""The on-node ratio of a dense 2,048-rank mosaic, against awk summing one of its columns."""

import random
from collections.abc import Callable

from measure import PROGRAM, SCRATCH, best_of, verdict

RANKS = 2048


def compare(kind: str, value: Callable[[], str]) -> None:
    mosaic = SCRATCH / "dense.csv"
    with mosaic.open("w") as file:
        file.write("Source,Destination,Bytes\n")
        for source in range(RANKS):
            file.write("".join(f"{source},{other},{value()}\n" for other in range(RANKS)))
    ours = best_of(5, [PROGRAM, "patmat", "-i", mosaic, "-n", "128"])
    awk = best_of(5, ["awk", "-F,", "{ sum += $3 } END { print sum }", mosaic])
    mosaic.unlink()
    print(
        f"{kind}: {ours.cpu_seconds:.3f} s in {ours.peak_megabytes:.0f} MB; "
        f"awk {awk.cpu_seconds:.3f} s"
    )
    verdict(f"CPU over awk's, {kind}", ours.cpu_seconds / awk.cpu_seconds, at_most=1)


if __name__ == "__main__":
    SCRATCH.mkdir(parents=True, exist_ok=True)
    chance = random.Random(1)
    compare("whole numbers", lambda: str(chance.randrange(1, 10**6)))
    compare("exponents", lambda: f"{chance.uniform(1, 1e9):.6e}")
