"""Helpers that several test files share."""

import os
from pathlib import Path

import pytest

REPO = Path(__file__).resolve().parents[2]
WORKSPACES = REPO / "ci" / "tests" / "workspaces"


def missing(reason):
    """Skip for want of a tool, except where everything is meant to be there."""
    if os.environ.get("REQUIRE_ALL_TESTS") == "1":
        pytest.fail(f"{reason} (REQUIRE_ALL_TESTS=1 forbids skipping)")
    pytest.skip(reason)


def write_files(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    return root
