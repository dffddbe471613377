"""Asks this implementation and the original the same about every public name."""

from __future__ import annotations

import json
import runpy
import tempfile
from pathlib import Path

import signatures
from original import run_original

_PUBLIC_API = Path(__file__).parents[1] / "docs" / "public_api.py"


def public_names() -> list[str]:
    names: list[str] = runpy.run_path(str(_PUBLIC_API))["names"]()
    return names


def ask_original(question: str, names: list[str]) -> dict[str, str | None]:
    """See signatures.py for the questions."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "names.json")
        file.write_text(json.dumps(names))
        answers: dict[str, str | None] = json.loads(
            run_original(signatures.__file__, question, file)
        )
    return answers
