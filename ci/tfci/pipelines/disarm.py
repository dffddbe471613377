"""Makes a run, and every tfci run that it starts, unable to publish or to push to a cache."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tfci.cli.context import Context
from tfci.settings import Settings
from tfci.settings.project import find_project
from tfci.settings.variables import VARIABLES

READ_ONLY = "TFCI_READ_ONLY_ENABLE"
_READ_ONLY_ENVS = {
    "nightly_upload": ["public_cache", "disk_cache"],
    "public_cache_push": ["public_cache"],
}
_PUSH_CONFIG = re.compile(r"--config=(?:(tf_public\w*_cache)|\S*cache)[_-]push")


def disarm(context: Context, *, extra_envs: str = "") -> Context:
    """Return `context` with `extra_envs` added to `TFCI`, and with every upload off.

    It all lies in the result's `environ`, so a program that is given those is disarmed as well.
    """
    known = set(find_project((context.project_dir or context.cwd).resolve()).env_names())

    def swap(match: re.Match[str]) -> str:
        instead = _READ_ONLY_ENVS.get(match[0], [])
        return ",".join(instead) if instead and known.issuperset(instead) else match[0]

    listing = ",".join(filter(None, [context.environ.get("TFCI", ""), extra_envs]))
    uploads = {name: "0" for name in VARIABLES if re.fullmatch(r"TFCI_ARTIFACT_.*_ENABLE", name)}
    return context.with_variables(
        TFCI=re.sub(r"[^,\s]+", swap, listing), **uploads, **{READ_ONLY: "1"}
    )


def bazel_options(settings: Settings, options: Sequence[str]) -> tuple[list[str], list[str]]:
    """Return `options` as the settings allow them, and the options that must come last."""
    if not settings.on(READ_ONLY):
        return [*options], []
    kept: list[str] = []
    for word in options:
        option = [kept.pop(), word] if kept[-1:] == ["--config"] else [word]
        if not (push := _PUSH_CONFIG.fullmatch("=".join(option))):
            kept += option
        elif push[1]:
            kept.append(f"--config={push[1]}")
    # Any config may turn these on, whatever it is called.
    return kept, ["--noremote_upload_local_results", "--bes_backend="]
