"""Keeps Bazel from sending anything to a remote cache or an event service."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tfci.settings import Settings

_PUSH_CONFIG = re.compile(r"--config=(?:(tf_public\w*_cache)|\S*cache)[_-]push")


def options(settings: Settings, given: Sequence[str]) -> tuple[list[str], list[str]]:
    """Return `given` as the settings allow them, and the options that must come last."""
    if not settings.general.read_only:
        return [*given], []
    kept: list[str] = []
    for word in given:
        option = [kept.pop(), word] if kept[-1:] == ["--config"] else [word]
        if not (push := _PUSH_CONFIG.fullmatch("=".join(option))):
            kept += option
        elif push[1]:
            kept.append(f"--config={push[1]}")
    # Any config may turn these on, whatever it is called.
    return kept, ["--noremote_upload_local_results", "--bes_backend="]
