"""The login to an index: a password that twine finds, or a token from trusted publishing."""

from __future__ import annotations

import base64
from collections.abc import Callable

import requests
import twine.auth
import twine.settings
from twine.exceptions import NonInteractive, TrustedPublishingFailure, TwineException

from tfci.base.errors import TfciError, UsageError
from tfci.base.secrets import Masker
from tfci.release import answers

_PUBLISHER_HINT = (
    "Check the project's trusted publisher on the index, and that the job may ask for an "
    "identity token. On GitHub that is the permission `id-token: write`."
)


class _Resolver(twine.auth.Resolver):
    """twine's search for a password, which on PyPI ends in minting a token."""

    def __init__(self, usual: twine.auth.Resolver, *, dry_run: bool) -> None:
        super().__init__(usual.config, usual.input)
        self._usual, self._dry_run = usual, dry_run
        self.has_minted = False

    def make_trusted_publishing_token(self) -> str | None:
        if self._dry_run:  # Minting leaves a live token, and an entry in the project's history.
            raise NonInteractive("A dry run mints no token.")
        token = super().make_trusted_publishing_token()
        self.has_minted |= token is not None
        return token

    def prompt(self, what: str, how: Callable[..., str]) -> str:
        return self._usual.prompt(what, how)


class Login:
    def __init__(self, options: twine.settings.Settings, address: str, *, dry_run: bool) -> None:
        """Log in at once, so that a fault shows before any destination has got a file."""
        self._address = address
        self.mask = Masker()
        """The settings know no password from .pypirc or a keyring, and no minted token."""
        self.pair: tuple[str, str] | None = None
        options.auth = self._resolver = _Resolver(options.auth, dry_run=dry_run)
        try:
            self._use(options.username, options.password)
        except (TwineException, requests.RequestException, ValueError, LookupError) as error:
            if not (dry_run and isinstance(error, NonInteractive)):
                raise self._failure(error) from error

    @property
    def is_minted(self) -> bool:
        return self._resolver.has_minted

    def renew(self) -> bool:
        """Replace a minted token that has under 5 of its 15 minutes left. Say whether it did."""
        if not self.is_minted:
            return False
        before = self.pair
        try:
            token = self._resolver.make_trusted_publishing_token()
        except (TwineException, requests.RequestException, ValueError, LookupError) as error:
            raise self._failure(error) from error
        self._use(twine.auth.TOKEN_USERNAME, token)
        return self.pair != before

    def _use(self, username: str | None, password: str | None) -> None:
        try:
            header = base64.b64encode(f"{username}:{password}".encode("latin-1")).decode()
        except UnicodeEncodeError:
            message = "The user name or password has a character that HTTP cannot carry."
            raise UsageError(message, hint=answers.LOGIN_HINT) from None
        self.mask.add(Masker([password, header] if password else []))
        self.pair = (username or "", password or "") if username or password else None

    def _failure(self, error: Exception) -> TfciError:
        what = f"Cannot log in to {self._address}"
        if isinstance(error, requests.HTTPError) and error.response is not None:
            return answers.refusal(error.response, what, self.mask, url_hint=_PUBLISHER_HINT)
        if isinstance(error, requests.RequestException):
            return answers.network_error(self._address, error)
        hint = (
            _PUBLISHER_HINT if isinstance(error, TrustedPublishingFailure) else answers.LOGIN_HINT
        )
        return UsageError(f"{what}: {' '.join(str(error).split())}", hint=hint)
