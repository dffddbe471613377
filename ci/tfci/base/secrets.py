"""Keeps secrets out of every view: known values in any spelling, and what shows itself as one."""

from __future__ import annotations

import base64
import json
import os
import re
import urllib.parse
from collections.abc import Iterable, Iterator, Mapping, Sequence

from tfci.base.secret_search import URL_PASSWORD, Search
from tfci.base.secret_signs import TOKEN_FORMS

MASK = "***"

# Masking every "1" or "no" would ruin a log, and give the value away by its context.
_SHORTEST = 4
_SHORTEST_PART = 8
"""Fewer characters of a secret, or of its base64, could be there by chance."""
_SHORTEST_CUT_TEXT = 200
"""No text is cut to less than this without dots that say so."""
_Span = tuple[int, int]


class Masker:
    """Replaces secrets in text. Calling it is idempotent."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        lines = {line for secret in secrets for line in _lines(secret)}
        self._forms = {form for line in lines for form in _forms(line) if len(form) >= _SHORTEST}
        self._long = {line for line in lines if len(line) >= 2 * _SHORTEST_PART}

    @classmethod
    def for_values(cls, values: Mapping[str, str], *, arguments: Sequence[str] = ()) -> Masker:
        """Return a masker for the secrets in an environment, and on a command line."""
        search = Search(values)
        search.words(arguments)
        return cls(search.certain | search.likely)

    def add(self, other: Masker) -> None:
        """From now on, mask the secrets of `other` too."""
        # New sets, as another thread may be going through the old ones.
        self._forms, self._long = self._forms | other._forms, self._long | other._long

    @property
    def longest(self) -> int:
        return max(map(len, self._forms), default=0)

    def __call__(self, text: str) -> str:
        spans = [(at, at + len(form)) for form in self._forms for at in _places(form, text)]
        for secret in self._long:
            spans += _cut_parts(secret, text)
        for start, form in TOKEN_FORMS.items():
            if start in text:
                spans += [match.span() for match in form.finditer(text)]
        if "@" in text:
            spans += [match.span(1) for match in URL_PASSWORD.finditer(text)]
        return _mask_all(text, spans)


def _lines(secret: str) -> list[str]:
    """Logs are masked a line at a time, so each line of a key counts by itself."""
    lines = secret.splitlines()
    if "PRIVATE KEY" in secret:  # In a JSON key file, the line ends are spelled out.
        lines += secret.split("\\n")
    return [line.strip() for line in lines if len(line.strip()) >= _SHORTEST]


def _forms(secret: str) -> set[str]:
    """Return a secret as it is, and as URLs, shells, JSON, Python, XML and base64 spell it."""
    data = secret.encode(errors="surrogateescape")
    in_quotes = secret.replace("'", "'\"'\"'")
    in_xml = secret.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return {
        secret,
        urllib.parse.quote(data),
        urllib.parse.quote(data, safe=""),
        urllib.parse.quote_plus(data),
        urllib.parse.unquote(secret),
        in_quotes,
        in_quotes.replace("'", "'\"'\"'"),  # A command within a command.
        re.sub(r'([$`"\\])', r"\\\1", secret),  # Between a shell's double quotes.
        secret.replace("'", "'\\''"),
        re.sub(r"([^\w@%+=:./~#-])", r"\\\1", secret),  # As `printf %q` writes it.
        json.dumps(secret)[1:-1],
        json.dumps(secret, ensure_ascii=False)[1:-1],
        repr(secret)[1:-1],
        repr(secret + '"')[1:-2],  # Within a text that has both kinds of quote.
        repr(data)[2:-1],
        in_xml,
        in_xml.replace('"', "&quot;"),
        *_in_base64(data),
    }


def _in_base64(data: bytes) -> Iterator[str]:
    """Yield it encoded alone, and at each of the three offsets that it can have in a longer text."""
    for encode in (base64.b64encode, base64.urlsafe_b64encode):
        forms = [encode(data)]
        for offset in range(3):
            # Each character holds 6 bits. Those at the ends also depend on the bytes around.
            first, last = -(-8 * offset // 6), 8 * (offset + len(data)) // 6
            forms.append(encode(bytes(offset) + data)[first:last])
        yield from (form.decode() for form in forms if len(form) >= _SHORTEST_PART)


def _places(part: str, text: str) -> Iterator[int]:
    at = text.find(part)
    while at >= 0:
        yield at
        at = text.find(part, at + 1)


def _cut_parts(secret: str, text: str) -> Iterator[_Span]:
    """Yield what is left of a secret that was shortened, as pytest does: 'its start...its end'."""
    for start in _places(secret[:_SHORTEST_PART], text):
        end = start + len(os.path.commonprefix([secret, text[start : start + len(secret)]]))
        if text.startswith("...", end) or end == len(text) >= _SHORTEST_CUT_TEXT:
            yield start, end
    for at in _places(secret[-_SHORTEST_PART:], text):
        end = at + _SHORTEST_PART
        before = text[max(0, end - len(secret)) : end]
        start = end - len(os.path.commonprefix([secret[::-1], before[::-1]]))
        if text.endswith("...", 0, start):
            yield start, end


def _mask_all(text: str, spans: list[_Span]) -> str:
    """Mask overlapping secrets as one, since masking either alone would show part of the other."""
    parts, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            parts += [text[done:start], MASK]
        done = max(done, end)
    return "".join([*parts, text[done:]])
