"""Where the settings say that a release goes. There is no default."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from tfci.base.errors import UsageError
from tfci.settings import Settings
from tfci.settings.variable import Variable, real_path
from tfci.settings.variables import Upload


@dataclass(frozen=True, kw_only=True)
class Destinations:
    """Each folder is a URI, an absolute path, or "" for none."""

    staging: str
    final: str
    latest: str
    key_file: Path | None
    index: bool


def read_destinations(settings: Settings) -> Destinations:
    upload = settings.upload

    def address(uri: str) -> str:
        return uri if "://" in uri or not uri else str(real_path(uri, settings.project))

    def switched(switch: Variable[bool], uri: Variable[str]) -> str:
        if not settings.text(uri):
            hint = f"Set {uri} to a folder or a bucket URI."
            raise UsageError(f"{switch} is on, but {uri} is empty.", hint=hint)
        return address(settings.text(uri))

    staging = switched(Upload.to_staging, Upload.staging_uri) if upload.to_staging else ""
    final = switched(Upload.to_folder, Upload.folder_uri) if upload.to_folder else ""
    index = upload.to_index
    if not (staging or final or index):
        raise UsageError(
            "No destination is turned on, and there is no default.",
            hint="For an index, set TFCI_ARTIFACT_FINAL_PYPI_ENABLE=1 and "
            "TFCI_ARTIFACT_FINAL_PYPI_URL.\nFor a folder or bucket, set "
            "TFCI_ARTIFACT_FINAL_GCS_ENABLE=1 and TFCI_ARTIFACT_FINAL_GCS_URI.",
        )
    key_file = upload.key_file if final else None
    if key_file and not key_file.is_file():
        hint = "Name a service account's key file, or leave it empty."
        raise UsageError(f"{Upload.key_file} is {key_file}, which is not a file.", hint=hint)
    latest = address(upload.latest_uri) if final else ""
    return Destinations(staging=staging, final=final, latest=latest, key_file=key_file, index=index)
