"""Makes a run, and every tfci run that it starts, unable to publish or to push to a cache."""

from __future__ import annotations

import re
from collections.abc import Mapping

from tfci.settings.project import Project
from tfci.settings.variables import General, Upload

_READ_ONLY_ENVS = {
    "nightly_upload": ["public_cache", "disk_cache"],
    "public_cache_push": ["public_cache"],
}


def disarm(environ: Mapping[str, str], project: Project, *, extra_envs: str = "") -> dict[str, str]:
    """Return `environ` with `extra_envs` added to `TFCI`, and with every upload off."""
    known = set(project.env_names())

    def swap(match: re.Match[str]) -> str:
        instead = _READ_ONLY_ENVS.get(match[0], [])
        return ",".join(instead) if instead and known.issuperset(instead) else match[0]

    listing = ",".join(filter(None, [environ.get("TFCI", ""), extra_envs]))
    uploads = {each.name: "0" for each in Upload.variables() if each.kind == "switch"}
    listing = re.sub(r"[^,\s]+", swap, listing)
    return {**environ, "TFCI": listing, **uploads, General.read_only.name: "1"}
