"""Keeps secrets out of every view: known values, passwords in URLs, and password options."""

from __future__ import annotations

import re
import urllib.parse
from collections.abc import Iterable, Mapping

MASK = "***"

_SECRET_WORD = r"(?:token|secret|passw(?:or)?d|credential|api[_-]?key|access[_-]?key|private[_-]?key)s?"
_SECRET_NAME = re.compile(rf"(?:^|[_-]|api|auth){_SECRET_WORD}(?:$|_(?!file$|path$|dir$))", re.I)
_VALUE = r"""(?:"([^"]*)"|'([^']*)'|([^\s'"]+))"""
_URL_PASSWORD = re.compile(r"://[^\s/:@]{0,256}:([^\s/]{1,2048})@")
_EMBEDDED = (
    _URL_PASSWORD,
    re.compile(r"://([^\s/:@]{16,2048})@"),  # A token in the place of the user's name.
    re.compile(r"/t/([\w-]{16,})"),  # The form that conda channels use.
    re.compile(rf"{_SECRET_WORD}(?:_[a-z0-9]+)?(?<!_file)(?<!_path)(?<!_dir)={_VALUE}", re.I),
    re.compile(rf"--[\w-]{{0,64}}{_SECRET_WORD}\s+{_VALUE}", re.I),
    re.compile(r"""_header[= ]['"]?[\w-]+=(?:(?:Bearer|Basic)\\? )?([^\s'"]+)""", re.I),
)
# Masking every "1" or "no" would ruin a log, and give the value away by its context.
_SHORTEST = 4


class Masker:
    """Replaces secrets in text. Calling it is idempotent."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        forms = set()
        for secret in secrets:
            # Logs are masked a line at a time, so each line of a key counts by itself.
            for line in secret.splitlines():
                forms |= {line, urllib.parse.quote(line, safe=""), urllib.parse.unquote(line)}
        self._secrets = sorted(
            (form for form in forms if len(form.strip()) >= _SHORTEST), key=len, reverse=True
        )

    @classmethod
    def for_values(cls, values: Mapping[str, str], *, also: Iterable[str] = ()) -> Masker:
        """Return a masker for the secrets among named values, such as an environment."""
        secrets = [*also]
        for name, value in values.items():
            secrets += [value] if is_secret_name(name) else embedded_secrets(value)
        return cls(secrets)

    @property
    def longest(self) -> int:
        return len(self._secrets[0]) if self._secrets else 0

    def __call__(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, MASK)
        if "@" in text:
            text = _URL_PASSWORD.sub(lambda m: f"{m[0][: m.start(1) - m.start()]}{MASK}@", text)
        return text


def is_secret_name(name: str) -> bool:
    return _SECRET_NAME.search(name) is not None


def embedded_secrets(text: str) -> list[str]:
    """Return the secrets inside a value: URL passwords, `--password X`, `TOKEN=X`, headers."""
    return [
        group
        for pattern in _EMBEDDED
        for match in pattern.finditer(text)
        for group in match.groups()
        if group
    ]
