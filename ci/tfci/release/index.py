"""A package index as a destination.

twine is used as a library because its command repeats a failed upload at once, without looking
at what was stored, and has no time limit.
"""

from __future__ import annotations

import base64
import contextlib
import io
import re
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import requests
import requests.adapters
from twine.exceptions import NonInteractive, TwineException
from twine.package import PackageFile
from twine.repository import Repository

from tfci.base.errors import CheckError, UsageError
from tfci.base.findings import Finding
from tfci.base.network import ca_bundle
from tfci.base.secrets import Masker
from tfci.base.text import one_line
from tfci.release import simple, twine_options
from tfci.release.artifacts import Release
from tfci.release.delivery import Plan, TransientError
from tfci.settings import Settings
from tfci.settings.variables import Upload


class _Adapter(requests.adapters.HTTPAdapter):
    """Gives every request a time limit, and leaves retries to us."""

    def __init__(self, timeout: float | None) -> None:
        super().__init__()
        self._timeout = timeout

    def send(self, request: requests.PreparedRequest, *args: Any, **kwargs: Any) -> Any:
        return super().send(request, *args, **{**kwargs, "timeout": self._timeout})


class Index:
    unlisted_hint = simple.INDEX_HINT

    def __init__(self, settings: Settings, environ: Mapping[str, str], *, dry_run: bool) -> None:
        options = twine_options.resolve(settings, environ)
        self.address = options.repository_config["repository"] or ""
        self._comment = options.comment
        try:
            username, password = options.username, options.password
        except TwineException as error:
            if not (dry_run and isinstance(error, NonInteractive)):
                message = f"Cannot log in to {self.address}: {error}"
                raise UsageError(message, hint=simple.LOGIN_HINT) from error
            username = password = None
        except requests.RequestException as error:  # Trusted publishing asks the index for a token.
            raise simple.network_error(self.address, error) from error

        self._repository = Repository(self.address, username, password, disable_progress_bar=True)
        self._repository.set_certificate_authority(options.cacert or ca_bundle(environ))
        self._repository.set_client_certificate(options.client_cert)
        session = self._repository.session
        for scheme in ("http://", "https://"):
            session.mount(scheme, _Adapter(settings.upload.timeout or None))
        login = f"{username}:{password}"
        try:
            header = base64.b64encode(login.encode("latin-1")).decode()
        except UnicodeEncodeError:
            message = "The user name or password has a character that HTTP cannot carry."
            raise UsageError(message, hint=simple.LOGIN_HINT) from None
        self.mask = Masker([password, header] if password else [])

        url = settings.upload.simple_url or simple.beside(self.address)
        twine_options.check_url(url, Upload.simple_url.name)
        self._simple = simple.SimpleIndex(url, session, login_url=self.address)

    def stored(self, name: str) -> str | None:
        return self._simple.stored(name)

    def plan(self, release: Release) -> Plan:
        plan = Plan("Index", self)
        for wheel in release.wheels:
            try:
                PackageFile.from_filename(str(wheel.path), None)
            except (TwineException, ValueError, zipfile.BadZipFile) as error:
                message, fix = f"twine refuses it: {error}", "Correct it, and build again."
                plan.findings.append(
                    Finding(rule="metadata", path=str(wheel.path), message=message, fix=fix)
                )
            plan.add(wheel.path, wheel.receipt.sha256)
        return plan

    def send(self, path: Path, *, replace: bool) -> None:
        package = PackageFile.from_filename(str(path), self._comment)
        try:
            with contextlib.redirect_stdout(io.StringIO()):
                response = self._repository.upload(package, max_redirects=1)  # It counts tries.
        except requests.RequestException as error:
            raise simple.network_error(self.address, error) from error
        status = response.status_code
        if 200 <= status < 300:
            return
        simple.raise_if_transient(response, self.address)
        answer = self.mask(f"{response.reason}. {response.text}")
        answer = one_line(" ".join(re.sub(r"(?s)<style.*?</style>|<[^<>]*>", " ", answer).split()))
        message = f"{self.address} refused {path.name}: {status} {answer}"
        if status in (401, 403):
            raise UsageError(message, hint=simple.LOGIN_HINT)
        if status in (404, 405) or response.is_redirect:
            raise UsageError(message, hint="Check the upload URL, and any slash at its end.")
        if status == 409 or "already exist" in answer.lower():
            # The simple index may lag behind an earlier try that did arrive.
            raise TransientError(message, hint=simple.INDEX_HINT)
        raise CheckError(message, hint="Correct what the index names, and upload again.")
