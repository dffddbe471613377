"""The spelling of a hash in a wheel's RECORD."""

from __future__ import annotations

import base64


def record_hash(digest: bytes, algorithm: str = "sha256") -> str:
    return f"{algorithm}={base64.urlsafe_b64encode(digest).decode().rstrip('=')}"
