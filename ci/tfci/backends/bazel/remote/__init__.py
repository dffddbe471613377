"""Shared caches and remote execution, on the user's own server. docs/remote.md describes them."""

from __future__ import annotations

import re
import urllib.parse
from dataclasses import dataclass, field

from tfci.base.errors import UsageError
from tfci.base.findings import Finding
from tfci.settings import Settings
from tfci.settings.variable import Variable
from tfci.settings.variables import Remote as Names

_PORTS = {"grpc": 80, "grpcs": 443, "http": 80, "https": 443}
_HOST = re.compile(r"[a-z0-9]([a-z0-9.-]*[a-z0-9])?|[0-9a-f:]*:[0-9a-f:]*")


@dataclass(frozen=True)
class Endpoint:
    url: str
    host: str
    port: int


@dataclass(frozen=True, kw_only=True)
class Remote:
    cache: Endpoint
    executor: Endpoint | None
    push: bool
    """Whether the results of local actions are uploaded."""
    instance: str
    headers: dict[str, str] = field(repr=False)
    """The credentials."""

    @property
    def endpoints(self) -> list[Endpoint]:
        return [*dict.fromkeys(filter(None, [self.executor, self.cache]))]

    def describe(self) -> str:
        cache = f"{'read and fill' if self.push else 'read'} the cache at {self.cache.url}"
        return f"execute at {self.executor.url}, {cache}" if self.executor else cache


def configured(settings: Settings) -> Remote | None:
    """Return what the settings ask for, or None if that is a local build."""
    push, executes = settings.remote.fill_cache, settings.remote.execute
    if not (push or executes or settings.remote.read_cache):
        return None
    executor = _endpoint(settings, Names.executor_url, grpc_only=True) if executes else None
    if executor and not settings.remote.cache_url:
        cache = executor
    else:
        cache = _endpoint(settings, Names.cache_url, grpc_only=executes)
    remote = Remote(
        cache=cache,
        executor=executor,
        push=push and not settings.general.read_only,
        instance=_checked(settings, Names.instance, r"[\w./-]*", "an instance name"),
        headers=_headers(settings),
    )
    if remote.headers and any(":" in endpoint.host for endpoint in remote.endpoints):
        raise UsageError(
            "Bazel cannot limit TFCI_REMOTE_TOKEN to a server with an IPv6 address in its URL.",
            hint="Write the server's name in the URL.",
        )
    return remote


def unavailable(message: str) -> Finding:
    fix = "Check the server, and the TFCI_REMOTE_* settings that `tfci env` shows."
    return Finding(rule="remote-unavailable", severity="warning", message=message, fix=fix)


def _endpoint(settings: Settings, name: Variable[str], *, grpc_only: bool) -> Endpoint:
    text, origin = settings.text(name).strip(), settings.origin(name)
    if not text:
        raise UsageError(
            f"A remote build was asked for, but {name} is not set. It has no default.",
            hint=f"Set {name} to your server's address. `tfci remote-server` starts one to try.",
        )
    if "@" in text:
        raise UsageError(
            f"{origin}: {name} holds a user or a password, which Bazel would record.",
            hint="Take it out of the URL, and set TFCI_REMOTE_TOKEN.",
        )
    schemes = [scheme for scheme in _PORTS if scheme.startswith("grpc") or not grpc_only]
    wrong = UsageError(
        f"{origin}: {name}: {text[:200]!r} is not a server's address.",
        hint=f"Write SCHEME://HOST[:PORT], with one of {', '.join(schemes)}. Only HTTP takes a path.",
    )
    try:
        url = urllib.parse.urlsplit(text)
        host, port = url.hostname or "", url.port
    except ValueError:
        raise wrong from None
    path = url.path.rstrip("/")
    if (
        url.scheme not in schemes
        or not _HOST.fullmatch(host)
        or not re.fullmatch(r"[\w.:/%~\[\]-]+", text, re.ASCII)
        or (path and url.scheme.startswith("grpc"))
        or port == 0
    ):
        raise wrong
    port = port or _PORTS[url.scheme]
    return Endpoint(
        f"{url.scheme}://{f'[{host}]' if ':' in host else host}:{port}{path}", host, port
    )


def _headers(settings: Settings) -> dict[str, str]:
    header = _checked(settings, Names.auth_header, r"[\w-]*", "a header's name")
    token = _checked(settings, Names.token, r"[ -~]*", "one line of ASCII")
    if not token:
        return {}
    return {header: token} if header else {"Authorization": f"Bearer {token}"}


def _checked(settings: Settings, name: Variable[str], pattern: str, what: str) -> str:
    text = settings.text(name).strip()
    if not re.fullmatch(pattern, text, re.ASCII):
        raise UsageError(
            f"{settings.origin(name)}: {name} is not {what}.",
            hint=f"It must match {pattern}.",
        )
    return text
