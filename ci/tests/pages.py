"""The shell commands in README.md and docs/.

A block that opens with ```sh run is run. The marked blocks of a page share one bash, in order,
with `tfci` on the PATH. They start in an empty folder; with `in=NAME`, in a copy of workspaces/NAME.
`slow` leaves the page to ci/full.sh. In every other shell block, tfci's lines are only parsed.
A block that opens with ```sh env=NAME is an env file, which those lines may name in TFCI.
"""

import os
import shutil
import sys
import urllib.parse
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

from harness import Project
from support import REPO, WORKSPACES

PAGES = [REPO / "README.md", *sorted((REPO / "docs").rglob("*.md"))]


@dataclass
class Block:
    marks: list[str]
    text: str

    def option(self, key):
        return dict(mark.partition("=")[::2] for mark in self.marks).get(key)

    @property
    def fixture(self):
        return self.option("in") and WORKSPACES / self.option("in")


def _tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def blocks(page):
    found = []
    for token in _tokens(page):
        language, *marks = token.info.split() or [""]
        if token.type == "fence" and language in ("sh", "bash", "console", ""):
            lines = token.content.replace("\\\n", "").splitlines()
            if language == "console" or any(line.startswith("$ ") for line in lines):
                lines = [line[2:] for line in lines if line.startswith("$ ")]
            found.append(Block(marks, "\n".join(lines)))
    return found


def code_spans(page):
    children = (child for token in _tokens(page) for child in token.children or [])
    return [child.content for child in children if child.type == "code_inline"]


def dead_links(page):
    """Return the relative links and images of the page that lead to no file."""
    children = (child for token in _tokens(page) for child in token.children or [])
    targets = (child.attrs.get("href") or child.attrs.get("src") for child in children)
    urls = (urllib.parse.urlsplit(target) for target in targets if target)
    paths = (urllib.parse.unquote(url.path) for url in urls if not (url.scheme or url.netloc))
    return [path for path in paths if not (page.parent / path).exists()]


def run_page(page, folder: Path):
    """Run the page's marked blocks in `folder`/start, and return the result."""
    marked = [block for block in blocks(page) if "run" in block.marks]
    script = "\n".join(block.text for block in marked)
    shell = Project(folder / "start", listing=None, program=["bash", "-euxo", "pipefail", "-c"])
    if marked[0].fixture:
        shutil.copytree(marked[0].fixture, shell.root, dirs_exist_ok=True)
    tfci = shell.write("../bin/tfci", f'#!/bin/sh\nexec "{REPO}/ci/tfci.sh" "$@"\n')
    tfci.chmod(0o755)
    path = [str(folder / "bin"), os.path.dirname(sys.executable), os.environ["PATH"]]
    try:
        return shell.tfci(script, PATH=":".join(path))
    finally:
        for workspace in shell.root.glob("**/.bazelrc"):
            Project(workspace.parent).close()
