"""Where the settings say that a release goes. There is no default."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from tfci.base.errors import UsageError
from tfci.settings import Settings


@dataclass(frozen=True, kw_only=True)
class Destinations:
    """Each folder is a URI, an absolute path, or "" for none."""

    staging: str
    final: str
    latest: str
    key_file: Path | None
    index: bool


def read_destinations(settings: Settings) -> Destinations:
    def address(name: str) -> str:
        text = settings.text(name)
        return text if "://" in text or not text else str(settings.path(name))

    def switched(stem: str) -> str:
        if not settings.on(f"{stem}_ENABLE"):
            return ""
        if not settings.text(f"{stem}_URI"):
            hint = f"Set {stem}_URI to a folder or a bucket URI."
            raise UsageError(f"{stem}_ENABLE is on, but {stem}_URI is empty.", hint=hint)
        return address(f"{stem}_URI")

    staging, final = switched("TFCI_ARTIFACT_STAGING_GCS"), switched("TFCI_ARTIFACT_FINAL_GCS")
    index = settings.on("TFCI_ARTIFACT_FINAL_PYPI_ENABLE")
    if not (staging or final or index):
        raise UsageError(
            "No destination is turned on, and there is no default.",
            hint="For an index, set TFCI_ARTIFACT_FINAL_PYPI_ENABLE=1 and "
            "TFCI_ARTIFACT_FINAL_PYPI_URL.\nFor a folder or bucket, set "
            "TFCI_ARTIFACT_FINAL_GCS_ENABLE=1 and TFCI_ARTIFACT_FINAL_GCS_URI.",
        )
    key = "TFCI_ARTIFACT_FINAL_GCS_SA_PATH"
    key_file = settings.path(key) if final and settings.text(key) else None
    if key_file and not key_file.is_file():
        hint = "Name a service account's key file, or leave it empty."
        raise UsageError(f"{key} is {key_file}, which is not a file.", hint=hint)
    latest = address("TFCI_ARTIFACT_LATEST_GCS_URI") if final else ""
    return Destinations(staging=staging, final=final, latest=latest, key_file=key_file, index=index)
