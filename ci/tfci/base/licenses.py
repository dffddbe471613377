"""Tells a licence file by its path."""

from __future__ import annotations

import re

_NAME = re.compile(
    r"(^|[/_-])(licen[cs]es?|copying|copyright|notices?)(/|[._-][^/]*$|$)", re.IGNORECASE
)
_CODE = (".c", ".cc", ".cpp", ".h", ".hpp", ".py", ".bzl")


def is_license(path: str) -> bool:
    return bool(_NAME.search(path)) and not path.endswith(_CODE)
