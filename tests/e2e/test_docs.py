"""The manual against the program: its links lead somewhere, and its commands work."""

import itertools
import re
import shlex
import shutil
import subprocess

import pytest
from harness import PROGRAM, ROOT, flockprof

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = "examples/nightly-orders.zstd"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), flags=re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def shown_commands():
    for page in PAGES:
        for block in re.findall(r"^```\w*\n(.*?)^```", page.read_text(), flags=re.M | re.S):
            for line in block.replace("\\\n", " ").splitlines():
                if command := re.match(r"(?:\$ )?(flockprof [a-z].*)", line):
                    yield command[1]


def test_every_link_leads_somewhere_and_every_page_is_listed():
    broken = []
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", page.read_text()):
            file = page.parent / target if target else page
            if not file.exists() or (anchor and anchor not in anchors(file)):
                broken.append(f"{page.name}: {target}#{anchor}")
    assert not broken
    assert not [page for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()]


def test_every_option_that_is_shown_exists():
    helps = {}
    for command in shown_commands():
        _, name, *words = itertools.takewhile(
            lambda word: word not in ("--", "|"), shlex.split(command, comments=True)
        )
        known = helps.get(name) or helps.setdefault(name, flockprof(name, "--help").stdout)
        for option in (word.split("=")[0] for word in words if re.match(r"--?[a-z]", word)):
            assert re.search(rf" {option}\b", known), command


@pytest.mark.parametrize("command", sorted({c for c in shown_commands() if EXAMPLE in c}))
def test_commands_on_the_example_run(tmp_path, command):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    script = f"set -o pipefail; PATH={shlex.quote(str(PROGRAM.parent))}:$PATH; {command}"
    subprocess.run(["bash", "-c", script], cwd=tmp_path, check=True, stdout=subprocess.DEVNULL)


def test_the_readme_shows_real_output():
    shown = PAGES[0].read_text().partition(f"$ flockprof report {EXAMPLE}\n")[2].partition("```")[0]
    printed = flockprof("report", ROOT / EXAMPLE).stdout.splitlines()
    lines = [line for line in shown.splitlines() if line.strip() != "…"]
    assert len(lines) > 10
    assert [line for line in lines if line not in printed] == []
