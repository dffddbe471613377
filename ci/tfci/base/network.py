"""The caller's proxies and company CA, in the form that each tool expects."""

from __future__ import annotations

import os
from collections.abc import Mapping

_PROXIES = ("http_proxy", "https_proxy", "no_proxy", "all_proxy")
CA_VARIABLES = (
    "SSL_CERT_FILE",
    "PIP_CERT",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "GIT_SSL_CAINFO",
)
NETWORK_HINT = (
    "Check the network. Behind a proxy set HTTPS_PROXY, and for a company CA set SSL_CERT_FILE."
)


def proxies(environ: Mapping[str, str]) -> dict[str, str]:
    names = (spelling for name in _PROXIES for spelling in (name, name.upper()))
    return {name: environ[name] for name in names if name in environ}


def ca_bundle(environ: Mapping[str, str]) -> str:
    """Return the CA file that the caller named in any of the usual variables, or ""."""
    named = (environ.get(name, "") for name in CA_VARIABLES)
    return next((os.path.abspath(path) for path in named if os.path.isfile(path)), "")


def pip_environment(environ: Mapping[str, str]) -> dict[str, str]:
    """Return the caller's environment for pip: its index settings count, its target does not."""
    result = {
        name: value
        for name, value in environ.items()
        if name not in ("PIP_TARGET", "PIP_PREFIX", "PIP_ROOT", "PIP_PYTHON", "PYTHONPATH")
    }
    if bundle := ca_bundle(environ):
        result.setdefault("PIP_CERT", bundle)
    return result | {
        "PIP_USER": "0",
        "PIP_REQUIRE_VIRTUALENV": "0",
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "PIP_NO_INPUT": "1",
        "PIP_ROOT_USER_ACTION": "ignore",
    }
