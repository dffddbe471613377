"""Asks an index what it holds, by the simple repository API in its JSON or its HTML form."""

from __future__ import annotations

import contextlib
import hashlib
import html.parser
import json
import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import unquote, urljoin, urlsplit

import requests
from packaging.utils import parse_sdist_filename, parse_wheel_filename

from tfci.base.errors import CheckError, TfciError, UsageError
from tfci.base.secrets import Masker
from tfci.release import answers
from tfci.release.delivery import TransientError

INDEX_HINT = "Check that TFCI_ARTIFACT_FINAL_PYPI_INDEX_URL is the URL that pip installs from."
_HEADERS = {
    "Accept": "application/vnd.pypi.simple.v1+json, text/html;q=0.1",
    "Cache-Control": "max-age=0",
}
_FILES = (".whl", ".tar.gz")
_MOST_REDIRECTS = 5
_DEVPI_HEADER = "X-Devpi-Api-Version"


class Link(NamedTuple):
    url: str
    sha256: str


class SimpleIndex:
    def __init__(
        self,
        urls: Sequence[str],
        session: requests.Session,
        *,
        login: tuple[str, str] | None,
        login_url: str,
        mask: Masker,
    ) -> None:
        """It is at one of `urls`. `login` is sent only to the server of `login_url`."""
        self._urls = [url.rstrip("/") + "/" for url in urls]
        self._session, self._mask = session, mask
        self._login, self._login_url = login, login_url

    def stored(self, name: str) -> str | None:
        parse = parse_wheel_filename if name.endswith(".whl") else parse_sdist_filename
        try:
            link = self._links(parse(name)[0]).get(name)
            if link is None:
                return None
            return link.sha256.lower() or self._download(link.url)
        except requests.RequestException as error:
            raise answers.network_error(self._urls[-1], error) from error

    def _links(self, project: str) -> dict[str, Link]:
        for url in self._urls[:-1]:
            # A server may answer anything at a path that is not its own.
            with contextlib.suppress(UsageError, CheckError):
                response = self._page(url, project)
                is_devpi = _DEVPI_HEADER in response.headers
                if is_devpi or any(name.endswith(_FILES) for name in self._read(response)):
                    self._urls = [url]
                    break
        return self._read(self._page(self._urls[-1], project))

    def _page(self, index: str, project: str) -> requests.Response:
        """Follow redirects, but not to another server."""
        url = f"{index}{project}/"
        for _ in range(_MOST_REDIRECTS):
            response = self._get(url)
            if not response.is_redirect:
                return response
            url = urljoin(url, response.headers["location"])
            if not _same_server(index, url):
                return response
        raise self._refusal(response)

    def _read(self, response: requests.Response) -> dict[str, Link]:
        # With a redirect, an index that lacks the project sends installers on to another.
        if response.status_code == 404 or response.is_redirect:
            return {}
        if response.status_code != 200:
            raise self._refusal(response)
        try:
            return parse_page(response.text, response.headers.get("Content-Type", ""), response.url)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            message = f"{response.url} is not a page of a simple index."
            raise UsageError(message, hint=INDEX_HINT) from error

    def _download(self, url: str) -> str:
        digest = hashlib.sha256()
        with self._get(url, download=True) as response:
            if response.status_code == 404:  # A file may be listed before it can be fetched.
                raise TransientError(self._refusal(response).message, hint=INDEX_HINT)
            if response.status_code != 200:
                raise self._refusal(response)
            for block in response.iter_content(1 << 20):
                digest.update(block)
        return digest.hexdigest()

    def _get(self, url: str, *, download: bool = False) -> requests.Response:
        parts = urlsplit(url)
        auth = self._login if _same_server(self._login_url, url) else None
        if parts.username:
            auth = (unquote(parts.username), unquote(parts.password or ""))
        return self._session.get(
            url,
            auth=auth or (lambda request: request),  # None would mean the session's.
            headers=None if download else _HEADERS,
            allow_redirects=download,
            stream=download,
        )

    def _refusal(self, response: requests.Response) -> TfciError:
        # The query of a download's address may be a signature that stands for a login.
        what = f"Cannot read {response.url.partition('?')[0]}"
        return answers.refusal(response, what, self._mask, url_hint=INDEX_HINT)


def beside(upload_url: str) -> list[str]:
    """Return where the simple index that goes with an upload URL may be, the most usual last."""
    parts, base = urlsplit(upload_url), upload_url.rstrip("/")
    path = parts.path.rstrip("/")
    if parts.hostname == "upload.pypi.org":
        return ["https://pypi.org/simple/"]
    # Warehouse's /legacy, and Azure Artifacts' /_packaging/FEED/pypi/upload.
    if re.search(r"(/legacy|/pypi/upload)$", path):
        return [f"{base.rpartition('/')[0]}/simple/"]
    # GitLab's /projects/ID/packages/pypi, Artifactory's /api/pypi/REPOSITORY, and pypiserver.
    if re.search(r"(/packages/pypi|/api/pypi/[^/]+)$", path) or path.count("/") < 2:
        return [f"{base}/simple/"]
    # Nothing in its URL, /USER/INDEX, tells devpi from the others.
    return [f"{base}/+simple/", f"{base}/simple/"]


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
