"""Finds the files that ship with tfci, in an installed package or in the repository."""

from __future__ import annotations

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
INSTALLED = (PACKAGE / "_data").is_dir()
_ROOT = PACKAGE / "_data" if INSTALLED else PACKAGE.parent.parent

IMAGE_RECIPE = _ROOT / "docker"
DRIVERS = _ROOT / "ci"
OFFICIAL = _ROOT / "ci" / "official.json"
ENVS = _ROOT / "envs"
GLUE = _ROOT / "third_party" / "tfci"
DEFAULT_LOCK = GLUE / "default.lock.json"
