"""Keeps secrets out of every view: known values, passwords in URLs, and password options."""

from __future__ import annotations

import json
import re
import urllib.parse
from collections.abc import Iterable, Mapping

MASK = "***"

_SECRET_WORD = (
    r"(?:token|secret|passw(?:or)?d|credential|api[_-]?key|access[_-]?key|private[_-]?key)s?"
)
_SECRET_NAME = re.compile(rf"(?:^|[_-]|api|auth|pg){_SECRET_WORD}(?:$|_(?!file$|path$|dir$))", re.I)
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
# Elsewhere than among twine's options, `-p` is a port or a path.
_TWINE_NAME = re.compile(r"PYPI|TWINE", re.I)
_TWINE_PASSWORD = re.compile(rf"(?:^|\s)(?:-p|--p[a-z]*(?=[=\s]))(?:=|\s*){_VALUE}")
# Masking every "1" or "no" would ruin a log, and give the value away by its context.
_SHORTEST = 4


class Masker:
    """Replaces secrets in text. Calling it is idempotent."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        forms = set()
        for secret in secrets:
            # Logs are masked a line at a time, so each line of a key counts by itself.
            for line in secret.splitlines():
                forms |= _forms(line)
        self._secrets = sorted(
            (form for form in forms if len(form.strip()) >= _SHORTEST), key=len, reverse=True
        )

    @classmethod
    def for_values(cls, values: Mapping[str, str], *, also: Iterable[str] = ()) -> Masker:
        """Return a masker for the secrets among named values, such as an environment."""
        secrets = [*also]
        for name, value in values.items():
            secrets += [value] if is_secret_name(name) else embedded_secrets(value)
            if _TWINE_NAME.search(name):
                secrets += ["".join(groups) for groups in _TWINE_PASSWORD.findall(value)]
        return cls(secrets)

    @property
    def longest(self) -> int:
        return len(self._secrets[0]) if self._secrets else 0

    def __call__(self, text: str) -> str:
        if present := [secret for secret in self._secrets if secret in text]:
            text = _mask_all(text, present)
        if "@" in text:
            text = _URL_PASSWORD.sub(lambda m: f"{m[0][: m.start(1) - m.start()]}{MASK}@", text)
        return text


def _forms(secret: str) -> set[str]:
    """Return a secret as it is, and as a URL, a quoted shell word, JSON and Python spell it."""
    return {
        secret,
        urllib.parse.quote(secret, safe="", errors="surrogateescape"),
        urllib.parse.unquote(secret),
        secret.replace("'", "'\"'\"'"),
        json.dumps(secret)[1:-1],
        repr(secret)[1:-1],
    }


def _mask_all(text: str, secrets: list[str]) -> str:
    """Mask overlapping secrets as one, since masking either alone would show part of the other."""
    spans = []
    for secret in secrets:
        start = text.find(secret)
        while start >= 0:
            spans.append((start, start + len(secret)))
            start = text.find(secret, start + 1)
    parts, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            parts += [text[done:start], MASK]
        done = max(done, end)
    return "".join([*parts, text[done:]])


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
