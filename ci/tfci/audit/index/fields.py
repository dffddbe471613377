"""The faults of core metadata, which is METADATA in a wheel and PKG-INFO in an sdist."""

from __future__ import annotations

import email.utils
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass

import trove_classifiers
from packaging.metadata import Metadata, RawMetadata, parse_email
from packaging.requirements import Requirement

from tfci.base.errors import did_you_mean

_MAX_SUMMARY = 512
_MAX_URL_LABEL = 32
_MAX_RENDERED = 1024**2
_BEFORE_LICENSE_FILES = ("1.0", "1.1", "1.2", "2.0", "2.1", "2.2", "2.3")
_UNKNOWN = "UNKNOWN"
"""What distutils wrote for a field without a value. PyPI drops such a field."""

# PyPI's two validators are slow to import, so values that plainly pass them are let through.
_PLAIN_URL = re.compile(r"https?://[a-z][a-z0-9-]*(\.[a-z][a-z0-9-]*)+(/[\w./#?=&~+-]*)?", re.ASCII)
_PLAIN_ADDRESS = re.compile(
    r"\w{1,30}([.+-]\w{1,10}){0,3}@([a-z][a-z0-9]{0,30}(-[a-z0-9]{1,30})?\.){1,3}"
    r"(com|org|net|edu|gov|dev|[a-z]{2})",
    re.ASCII,
)


@dataclass(frozen=True, kw_only=True)
class Fields:
    data: bytes
    raw: RawMetadata
    unparsed: list[str]

    @classmethod
    def parse(cls, data: bytes) -> Fields:
        raw, unparsed = parse_email(data.decode("utf-8-sig", "replace"))
        return cls(data=data, raw=raw, unparsed=sorted(unparsed))

    @property
    def license_files(self) -> list[str]:
        """setuptools wrote the field before it was a standard, and there twine drops it."""
        if self.raw.get("metadata_version") in _BEFORE_LICENSE_FILES:
            return []
        return self.raw.get("license_files", [])

    @property
    def description(self) -> str:
        text = self.raw.get("description", "")
        return "" if text.strip() in ("", _UNKNOWN) else text


def parse_requirements(texts: list[str]) -> list[Requirement]:
    """Return those that parse. `format_faults` reports the others."""
    parsed = []
    for text in texts:
        try:
            parsed.append(Requirement(text))
        except (ValueError, RecursionError):
            continue
    return parsed


def all_faults(fields: Fields) -> Iterator[str]:
    yield from format_faults(fields)
    yield from _index_faults(fields.raw)
    yield from _link_faults(fields.raw)
    yield from render_faults(fields)


def format_faults(fields: Fields) -> Iterator[str]:
    try:
        fields.data.decode()
    except UnicodeDecodeError as error:
        yield f"It is not UTF-8: {error}."
    for field in fields.unparsed:
        yield f"The field {field!r} is unknown, repeated or malformed."
    raw = fields.raw.copy()
    if not fields.license_files:
        raw.pop("license_files", None)
    if raw.get("metadata_version") == "2.0":
        raw["metadata_version"] = "2.1"  # Installers read it so. The rule `upload` reports it.
    if raw.get("description_content_type") == _UNKNOWN:
        del raw["description_content_type"]
    try:
        Metadata.from_raw(raw)
    except Exception as error:  # An ExceptionGroup, which Python 3.10 does not have built in.
        causes = getattr(error, "exceptions", [error])
        yield from sorted(f"{str(cause).rstrip('.')}." for cause in causes)


def _index_faults(raw: RawMetadata) -> Iterator[str]:
    if len(raw.get("summary", "")) > _MAX_SUMMARY:
        yield f"Summary has {len(raw['summary'])} characters; PyPI takes {_MAX_SUMMARY}."
    unknown = [c for c in raw.get("classifiers", []) if c not in trove_classifiers.classifiers]
    for index, classifier in enumerate(unknown):
        hint = did_you_mean(classifier[:200], trove_classifiers.classifiers) if index < 5 else ""
        yield f"PyPI refuses the classifier {classifier!r}. {hint}".strip()
    lists = {
        "Requires-Dist": raw.get("requires_dist", []),
        "Provides-Dist": raw.get("provides_dist", []),
        "Obsoletes-Dist": raw.get("obsoletes_dist", []),
    }
    for field, texts in lists.items():
        for text in texts:
            parsed = parse_requirements([text])
            if parsed and parsed[0].url:
                yield f"{field} takes {parsed[0].name} from a URL, which PyPI refuses."
            elif not parsed and field != "Requires-Dist":  # `format_faults` has that one.
                yield f"{field} has {text!r}, which PyPI refuses, as it is no requirement."
    if raw.get("license", "").strip() not in ("", _UNKNOWN) and "license_expression" in raw:
        yield "It has both License and License-Expression, which PyPI refuses."


def _link_faults(raw: RawMetadata) -> Iterator[str]:
    urls = {"Home-page": raw.get("home_page", ""), "Download-URL": raw.get("download_url", "")}
    urls = {field: url for field, url in urls.items() if url.strip() not in ("", _UNKNOWN)}
    for label, url in raw.get("project_urls", {}).items():
        urls[f"The Project-URL {label!r}"] = url
        if len(label) > _MAX_URL_LABEL:
            yield f"The Project-URL label {label!r} is over PyPI's {_MAX_URL_LABEL} characters."
        elif not label:
            yield "A Project-URL has no label, which PyPI refuses."
    for field, url in urls.items():
        if not _is_url(url):
            yield f"{field} is {url!r}, which PyPI refuses: it takes only an http or https URL."
    for field, text in (
        ("Author-email", raw.get("author_email", "")),
        ("Maintainer-email", raw.get("maintainer_email", "")),
    ):
        if text.strip() != _UNKNOWN and (cause := _address_fault(text)):
            yield f"{field} is {text!r}, which PyPI refuses. {cause}"


def _is_url(url: str) -> bool:
    if _PLAIN_URL.fullmatch(url):
        return True
    import rfc3986

    validator = rfc3986.validators.Validator().allow_schemes("http", "https")
    validator.require_presence_of("scheme")
    validator.check_validity_of("scheme", "host", "port", "path", "query")
    try:
        validator.validate(rfc3986.uri_reference(url).normalize())
    except (rfc3986.exceptions.RFC3986Exception, ValueError):
        return False
    return True


def _address_fault(text: str) -> str:
    # PyPI's Python gives no address for a list of several, and PyPI then checks nothing.
    addresses = email.utils.getaddresses([text])
    address = addresses[0][1] if len(addresses) == 1 else ""
    if not address or _PLAIN_ADDRESS.fullmatch(address):
        return ""
    import email_validator

    try:
        email_validator.validate_email(address, check_deliverability=False)
    except email_validator.EmailNotValidError as error:
        return str(error)
    return ""


def render_faults(fields: Fields) -> Iterator[str]:
    kind = fields.raw.get("description_content_type", _UNKNOWN).partition(";")[0].strip()
    if kind.lower() not in ("text/x-rst", _UNKNOWN.lower()) or not fields.description:
        return
    if len(fields.description) > _MAX_RENDERED:
        yield f"The reStructuredText description is past the limit of {_MAX_RENDERED:,} characters."
        return
    from readme_renderer import rst  # Slow to import, and most descriptions are Markdown.

    messages = io.StringIO()
    try:
        rendered = rst.render(fields.description, stream=messages)
    except RecursionError:
        rendered = None
        messages.write("it is nested too deeply")
    if rendered is None:
        first = messages.getvalue().partition("\n")[0]
        yield (
            "PyPI cannot render the description as reStructuredText, and Description-Content-Type "
            f"names no other format: {first.replace('<string>:', 'line ')}"
        )
