"""Asks an index what it holds, by the simple repository API in its JSON or its HTML form."""

from __future__ import annotations

import hashlib
import html.parser
import json
import posixpath
import re
from typing import NamedTuple
from urllib.parse import unquote, urljoin, urlsplit

import requests
from packaging.utils import parse_wheel_filename

from tfci.base.errors import MachineError, UsageError
from tfci.base.network import NETWORK_HINT
from tfci.release.delivery import TransientError

INDEX_HINT = "Check that TFCI_ARTIFACT_FINAL_PYPI_INDEX_URL is the URL that pip installs from."
LOGIN_HINT = (
    "Set TFCI_ARTIFACT_FINAL_PYPI_TOKEN, or TWINE_USERNAME and TWINE_PASSWORD, or use .pypirc."
)
_HEADERS = {
    "Accept": "application/vnd.pypi.simple.v1+json, text/html;q=0.1",
    "Cache-Control": "max-age=0",
}
_MOST_REDIRECTS = 5


class Link(NamedTuple):
    url: str
    sha256: str


class SimpleIndex:
    def __init__(self, url: str, session: requests.Session, *, login_url: str) -> None:
        """`session.auth` is sent only to the server of `login_url`."""
        self.url = url.rstrip("/") + "/"
        self._session = session
        self._login_url = login_url

    def stored(self, name: str) -> str | None:
        try:
            link = self._links(parse_wheel_filename(name)[0]).get(name)
            if link is None:
                return None
            return link.sha256.lower() or self._download(link.url)
        except requests.RequestException as error:
            raise network_error(self.url, error) from error

    def _get(self, url: str, *, download: bool = False) -> requests.Response:
        parts = urlsplit(url)
        auth = self._session.auth if _same_server(self._login_url, url) else None
        if parts.username:
            auth = (unquote(parts.username), unquote(parts.password or ""))
        response = self._session.get(
            url,
            auth=auth or (lambda request: request),  # None would mean the session's.
            headers=None if download else _HEADERS,
            allow_redirects=download,
            stream=download,
        )
        raise_if_transient(response, self.url)
        if response.status_code in (401, 403):
            message = f"{self.url} does not let us read it: {response.status_code}."
            raise UsageError(message, hint=LOGIN_HINT)
        return response

    def _links(self, project: str) -> dict[str, Link]:
        url = f"{self.url}{project}/"
        for _ in range(_MOST_REDIRECTS):
            response = self._get(url)
            if not response.is_redirect:
                break
            url = urljoin(url, response.headers["location"])
            if not _same_server(self.url, url):
                return {}  # It lacks the project, and sends installers on to another index.
        if response.status_code == 404:
            return {}
        if response.status_code != 200:
            raise UsageError(f"{url} answered {response.status_code}.", hint=INDEX_HINT)
        try:
            return parse_page(response.text, response.headers.get("Content-Type", ""), url)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise UsageError(f"{url} is not a page of a simple index.", hint=INDEX_HINT) from error

    def _download(self, url: str) -> str:
        digest = hashlib.sha256()
        with self._get(url, download=True) as response:
            if response.status_code != 200:
                raise TransientError(f"{url} answered {response.status_code}.", hint=INDEX_HINT)
            for block in response.iter_content(1 << 20):
                digest.update(block)
        return digest.hexdigest()


def beside(upload_url: str) -> str:
    """Return the simple index that usually goes with an upload URL."""
    if urlsplit(upload_url).hostname == "upload.pypi.org":
        return "https://pypi.org/simple/"
    return upload_url.rstrip("/").removesuffix("/legacy") + "/simple/"


def parse_page(text: str, content_type: str, url: str) -> dict[str, Link]:
    if "json" in content_type:
        return {
            item["filename"]: Link(urljoin(url, item["url"]), item["hashes"].get("sha256", ""))
            for item in json.loads(text)["files"]
        }
    parser = _Anchors()
    parser.feed(text)
    links = {}
    for href in parser.targets:
        target, _, fragment = urljoin(url, href).partition("#")
        digest = re.search(r"\bsha256=([0-9a-fA-F]{64})", fragment)
        name = unquote(posixpath.basename(urlsplit(target).path))
        links[name] = Link(target, digest[1] if digest else "")
    return links


def raise_if_transient(response: requests.Response, url: str) -> None:
    if response.status_code >= 500 or response.status_code in (408, 429):
        after = response.headers.get("Retry-After", "")
        raise TransientError(
            f"{url} answered {response.status_code}.",
            retry_after=float(after) if after.isdecimal() else 0.0,
        )


def network_error(url: str, error: requests.RequestException) -> MachineError:
    if isinstance(error, requests.Timeout):
        return TransientError(f"{url} timed out.", hint="Raise TFCI_UPLOAD_TIMEOUT if it is slow.")
    cause: BaseException = error
    while cause.__context__:
        cause = cause.__context__
    kind = MachineError if isinstance(error, requests.exceptions.SSLError) else TransientError
    return kind(f"The connection to {url} failed: {cause}.", hint=NETWORK_HINT)


def _same_server(known: str, url: str) -> bool:
    """Whether `url` is on the server of `known`, or is that server's move to HTTPS."""
    a, b = urlsplit(known), urlsplit(url)
    upgrade = b.scheme == "https" and b.port in (None, 443) and a.port in (None, 80, 443)
    return a.hostname == b.hostname and ((a.scheme, a.port) == (b.scheme, b.port) or upgrade)


class _Anchors(html.parser.HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.targets: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "a":
            self.targets += [value for name, value in attrs if name == "href" and value]
