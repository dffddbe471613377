"""PEP 740 attestations, which `pypi-attestations` signs with the identity of the CI job."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from tfci.base.errors import MachineError
from tfci.base.process import capture

_PROGRAM = "pypi-attestations"
_SUFFIX = ".publish.attestation"
_TIME_LIMIT = 600


class Signer:
    def __init__(self, environ: Mapping[str, str]) -> None:
        program = shutil.which(_PROGRAM, path=environ.get("PATH"))
        if program is None:
            raise MachineError(
                f"--attest needs {_PROGRAM}, which is not on the PATH.",
                hint=f"Install it, as with `pipx install {_PROGRAM}`.",
            )
        self._program, self._environ = program, environ

    def sign(self, files: Sequence[Path], scratch: Path) -> dict[str, Path]:
        """Return the attestation of each file, by the file's name."""
        if not files:
            return {}
        # It writes beside the file that it is given, and the output folders are to stay as they are.
        folder = Path(tempfile.mkdtemp(prefix="signed-", dir=scratch))
        for file in files:
            (folder / file.name).symlink_to(file)
        capture(
            [self._program, "sign", *(folder / file.name for file in files)],
            what=f"Nothing was uploaded: `{_PROGRAM} sign`",
            env=self._environ,
            timeout=_TIME_LIMIT,
            hint="The job must reach Sigstore, and have an identity token for the audience "
            "`sigstore`. On GitLab that is SIGSTORE_ID_TOKEN.",
        )
        return {file.name: folder / f"{file.name}{_SUFFIX}" for file in files}
