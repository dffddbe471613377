"""Makes untrusted text safe to show, and words numbers the same way in every view."""

from __future__ import annotations

import re

_COLOR = re.compile(r"\x1b\[[0-9;:]{0,64}[mK]")
# Controls, line separators and direction overrides can disguise text; XML forbids the rest.
_UNSAFE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def printable(text: str) -> str:
    """Drop colours, and spell out each character that a terminal, XML or UTF-8 cannot take.

    Newlines and tabs stay. Markup is left to whoever writes the XML or HTML.
    """
    return _UNSAFE.sub(_spell, _COLOR.sub("", text).replace("\r\n", "\n"))


def one_line(text: str, *, limit: int = 1000) -> str:
    """Return `printable` text for a table's cell or a title."""
    return printable(shorten(text, limit)).replace("\n", " ").replace("\t", " ")


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 3] + "..."


def format_seconds(seconds: float) -> str:
    if seconds < 0.9995:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 59.95:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    if minutes < 60:
        return f"{minutes} min {rest:02} s"
    return f"{minutes // 60} h {minutes % 60:02} min"


def format_duration(seconds: int) -> str:
    """Return it as a setting would have it, such as 90s or 3h."""
    for unit, length in (("h", 3600), ("m", 60)):
        if seconds and seconds % length == 0:
            return f"{seconds // length}{unit}"
    return f"{seconds}s"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _spell(match: re.Match[str]) -> str:
    code = ord(match[0])
    if 0xDC80 <= code <= 0xDCFF:  # A byte that was not UTF-8, kept by "surrogateescape".
        code -= 0xDC00
    return f"\\x{code:02x}" if code < 0x100 else f"\\u{code:04x}"
