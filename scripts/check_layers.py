"""Checks that every #include points to a lower layer, and that only src/cli prints or exits."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

INCLUDE = re.compile(r'\s*#\s*include\s+"(\w+)/')
TERMINAL = re.compile(r"(?<![\w.>])(printf|puts|perror|exit)\(|\b(fprintf\(std|fputs\(.*, std)")
# Running out of memory and broken invariants end the program from wherever they are found.
MAY_EXIT = {"src/base/memory.c"}


def cmake_list(root: Path, name: str) -> list[str]:
    found = re.search(rf"set\({name}\s([^)]*)\)", (root / "cmake/Layers.cmake").read_text())
    assert found, f"cmake/Layers.cmake does not set {name}"
    return found[1].split()


def allowed_folders(path: Path, layers: list[str], evidence: list[str]) -> set[str]:
    top, folder = path.parts[:2]
    if top == "agents" or folder == "wire":
        return {"wire"}
    lower = set(layers[: layers.index(folder)])
    return (lower - set(evidence) if folder in evidence else lower) | {folder}


def violations(root: Path) -> Iterator[str]:
    layers = cmake_list(root, "FLOCKPROF_LAYERS")
    evidence = cmake_list(root, "FLOCKPROF_EVIDENCE")
    for file in sorted([*root.glob("src/*/**/*.[ch]*"), *root.glob("agents/*/**/*.[ch]")]):
        path = file.relative_to(root)
        if path.parts[0] == "src" and path.parts[1] not in layers:
            yield f"{path}: its folder is not a layer of cmake/Layers.cmake"
            continue
        allowed = allowed_folders(path, layers, evidence)
        silent = path.parts[0] == "src" and path.parts[1] != "cli" and str(path) not in MAY_EXIT
        for number, line in enumerate(file.read_text().splitlines(), 1):
            include = INCLUDE.match(line)
            if include and include[1] in layers and include[1] not in allowed:
                yield f"{path}:{number}: may not include from {include[1]}/"
            elif '#include "../' in line:
                yield f"{path}:{number}: includes must not climb out of their folder"
            elif silent and TERMINAL.search(line):
                yield f"{path}:{number}: only src/cli prints or exits"


if __name__ == "__main__":
    tree = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent.parent
    sys.exit("\n".join(violations(tree)) or 0)
