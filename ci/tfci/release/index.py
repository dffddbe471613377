"""A package index as a destination.

twine is used as a library because its command repeats a failed upload at once, without looking
at what was stored, and has no time limit.
"""

from __future__ import annotations

import contextlib
import io
import re
import tarfile
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import requests
import requests.adapters
from twine.exceptions import TwineException
from twine.package import PackageFile
from twine.repository import Repository

from tfci.base.errors import CheckError, UsageError
from tfci.base.findings import Finding
from tfci.base.network import ca_bundle
from tfci.release import answers, simple, twine_options
from tfci.release.artifacts import Artifact, Release
from tfci.release.attestations import Signer
from tfci.release.delivery import Plan, TransientError
from tfci.release.login import Login
from tfci.settings import Settings
from tfci.settings.variables import Upload

_TAKEN = re.compile(r"already (exist|been taken)", re.I)  # As PyPI and GitLab put it.


class _Adapter(requests.adapters.HTTPAdapter):
    """Gives every request a time limit, and leaves retries to us."""

    def __init__(self, timeout: float | None) -> None:
        super().__init__()
        self._timeout = timeout

    def send(self, request: requests.PreparedRequest, *args: Any, **kwargs: Any) -> Any:
        return super().send(request, *args, **{**kwargs, "timeout": self._timeout})


def distributions(release: Release) -> list[Artifact]:
    """Return what an index takes. The sdist is last, so that pip never finds it alone, and builds."""
    return [*release.wheels, *release.sdists]


class Index:
    unlisted_hint = simple.INDEX_HINT
    # PyPI's cache keeps a new project's 404 for a minute, and may serve a stale page for five.
    listing_delay = 360.0

    def __init__(
        self, settings: Settings, environ: Mapping[str, str], *, dry_run: bool, attest: bool
    ) -> None:
        options = twine_options.resolve(settings, environ)
        self._signer = Signer(environ) if attest else None
        self._attestations: dict[str, Path] = {}
        self.address = options.repository_config["repository"] or ""
        self._comment = options.comment
        self._login = Login(options, self.address, dry_run=dry_run)
        self.mask = self._login.mask
        if attest and self._login.pair and not self._login.is_minted:
            raise UsageError(
                f"--attest needs trusted publishing, and {self.address} is reached with a password.",
                hint="Take the token or password away, or leave --attest out.",
            )

        self._repository = Repository(self.address, None, None, disable_progress_bar=True)
        self._repository.set_certificate_authority(options.cacert or ca_bundle(environ))
        self._repository.set_client_certificate(options.client_cert)
        session = self._repository.session
        for scheme in ("http://", "https://"):
            session.mount(scheme, _Adapter(settings.upload.timeout or None))

        urls = simple.beside(self.address)
        if given := settings.upload.simple_url:
            twine_options.check_url(given, Upload.simple_url.name)
            urls = [given]
        self._simple = simple.SimpleIndex(
            urls,
            session,
            # A minted token is good for uploads alone.
            login=None if self._login.is_minted else self._login.pair,
            login_url=self.address,
            mask=self.mask,
        )

    def stored(self, name: str) -> str | None:
        return self._simple.stored(name)

    def plan(self, release: Release) -> Plan:
        plan = Plan("Index", self)
        for file in distributions(release):
            try:
                PackageFile.from_filename(str(file.path), None)
            except (TwineException, ValueError, zipfile.BadZipFile, tarfile.TarError) as error:
                message, fix = f"twine refuses it: {error}", "Correct it, and build again."
                plan.findings.append(
                    Finding(rule="metadata", path=str(file.path), message=message, fix=fix)
                )
            plan.add(file.path, file.receipt.sha256)
        return plan

    def attest(self, plan: Plan, scratch: Path) -> None:
        """Sign what the plan will send, if that was asked for. An index takes no attestation later."""
        if self._signer:
            files = [transfer.path for transfer in plan.transfers]
            self._attestations = self._signer.sign(files, scratch)

    def send(self, path: Path, *, replace: bool) -> None:
        package = PackageFile.from_filename(str(path), self._comment)
        if self._signer:
            package.add_attestations([str(self._attestations[path.name])])
        self._login.renew()
        self._repository.session.auth = self._login.pair
        try:
            with contextlib.redirect_stdout(io.StringIO()):
                response = self._repository.upload(package, max_redirects=1)  # It counts tries.
        except requests.RequestException as error:
            raise answers.network_error(self.address, error) from error
        if 200 <= response.status_code < 300:
            return
        refusal = answers.refusal(
            response,
            f"{self.address} refused {path.name}",
            self.mask,
            url_hint="Check the upload URL, and any slash at its end.",
        )
        if isinstance(refusal, answers.LoginError) and self._login.renew():
            raise TransientError(refusal.message)  # The token ran out while the file was sent.
        is_taken = response.status_code == 409 or _TAKEN.search(refusal.message)
        if is_taken and isinstance(refusal, CheckError):
            # The simple index may lag behind an earlier try that did arrive.
            raise TransientError(refusal.message, hint=simple.INDEX_HINT)
        raise refusal
