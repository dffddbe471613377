"""The rule `secret`: a login, token or private key that was packed by mistake.

A finding names the kind of secret and its line, never its value.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from tfci.audit.python.names import is_sample
from tfci.audit.rules import finding
from tfci.base import secret_signs as signs
from tfci.base.findings import Finding
from tfci.base.secret_search import URL_PASSWORD

SEARCHED = 1024**2
"""How much of the start of each text file is searched."""

# A wheel can hold a hundred megabytes of these, and nobody keeps a login in one.
_HEADERS = (".h", ".hpp", ".hh", ".hxx", ".cuh", ".inc", ".td")
_TOKENS = {
    "pypi-Ag": "a PyPI token",
    "ghp_": "a GitHub token",
    "gho_": "a GitHub token",
    "ghs_": "a GitHub token",
    "github_pat_": "a GitHub token",
    "glpat-": "a GitLab token",
    "xox": "a Slack token",
    "AKIA": "an AWS access key",
    "sk-proj-": "an OpenAI key",
    "sk-ant-": "an Anthropic key",
    "sk_live_": "a Stripe key",
    "hf_": "a Hugging Face token",
}
_FORMS = {
    **signs.TOKEN_FORMS,
    "sk-proj-": re.compile(r"\bsk-proj-[\w-]{40,}"),
    "sk-ant-": re.compile(r"\bsk-ant-[\w-]{80,}"),
    "sk_live_": re.compile(r"\bsk_live_[A-Za-z0-9]{24,}"),
    "hf_": re.compile(r"\bhf_[A-Za-z]{34}\b"),
}
_STARTS = [(start.encode(), start) for start in _TOKENS]
_AWS_SECRET = re.compile(r"(?<![\w/+])[A-Za-z0-9/+]{40}(?![\w/+])")
# The body follows on a new line, which in JSON or in code is written as \n or ends a string.
_PRIVATE_KEY = re.compile(
    r"-----BEGIN (?!ENCRYPTED)[A-Z ]{0,20}PRIVATE KEY( BLOCK)?-----"
    r"""(?:[\s"']|\\[rn]){1,80}[A-Za-z0-9+/]{60}"""
)
_LOGIN_FILE = re.compile(
    r"(^|/)(\.env(\.[\w.-]+)?|[\w.-]+\.env|\.envrc|\.pypirc|\.npmrc|[._]netrc|\.git-credentials"
    r"|\.aws/credentials|\.git/config|pip\.(conf|ini))$"
)
_PATTERN_FILE = re.compile(r"(example|sample|template|dist|defaults?)(\.env)?$")
_SETTING = re.compile(r"""(?:export[ \t]+)?(?://\S*:)?([\w.-]+)[ \t]*[=:][ \t]*["']?([^\s"']*)""")
_NETRC_PASSWORD = re.compile(r"\b(password)[ \t]+(\S+)")
_MADE_UP = re.compile(
    r"example|sample|dummy|fake|your|change.?(me|this)|placeholder|redacted|xxxx|0000|12345|abcde"
    r"|^[$<{%*]|^(password|secret|token|postgres|admin|root|test\w*)$",
    re.I,
)
_FIX = "Leave it out of the build. If the file was ever published, revoke the secret."


def find_secret(path: str, data: bytes) -> Finding | None:
    """`data` is the start of a file."""
    if path.endswith(_HEADERS) or b"\0" in data[:1024]:
        return None
    data = data[:SEARCHED]
    is_login_file = _LOGIN_FILE.search(path) and not is_sample(path)
    if is_login_file and not _PATTERN_FILE.search(path):
        for line, name in _logins(path, data.decode("utf-8-sig", "replace")):
            return _finding(path, line, f"a value for {name}", is_sure=True)
    found = _find_in_text(path, data)
    if not found and is_login_file and posixpath.basename(path) == ".env" and b"=" in data:
        message = "It holds local settings, which often are secret, though none here looks so."
        return finding("secret", path, message, _FIX, severity="warning")
    return found


def _find_in_text(path: str, data: bytes) -> Finding | None:
    starts = [start for encoded, start in _STARTS if encoded in data]
    if not starts and b"PRIVATE KEY" not in data:
        return None
    text = data.decode(errors="replace")
    for offset, kind in _tokens(text, starts):
        return _finding(path, text.count("\n", 0, offset) + 1, kind, is_sure=not is_sample(path))
    if not is_sample(path) and (key := _PRIVATE_KEY.search(text)):
        line = text.count("\n", 0, key.start()) + 1
        # In code or in documentation, a key is mostly an example or a probe of a library.
        is_prose = path.endswith((".py", ".pyi", ".js", ".md", ".rst", "/METADATA", "/PKG-INFO"))
        return _finding(path, line, "a private key", is_sure=not is_prose)
    return None


def _finding(path: str, line: int, kind: str, *, is_sure: bool) -> Finding:
    message = f"Line {line} holds {kind}, which anyone who downloads the file can read."
    return finding("secret", path, message, _FIX, severity="error" if is_sure else "warning")


def _logins(path: str, text: str) -> Iterator[tuple[int, str]]:
    is_netrc = posixpath.basename(path).endswith("netrc")
    for number, line in enumerate(map(str.strip, text.splitlines()), start=1):
        if line.startswith("#"):
            continue
        setting = _NETRC_PASSWORD.search(line) if is_netrc else _SETTING.match(line)
        if setting and len(setting[2]) >= 6 and not _MADE_UP.search(setting[2]):
            name, value = setting.groups()
            if signs.is_secret(name, value) or (signs.is_login(name) and signs.looks_random(value)):
                yield number, name
        if (url := URL_PASSWORD.search(line)) and not _MADE_UP.search(url[1]):
            yield number, "the password of a URL"


def _tokens(text: str, starts: list[str]) -> Iterator[tuple[int, str]]:
    for start in starts:
        offset = -1
        while (offset := text.find(start, offset + 1)) >= 0:
            # An end of its own keeps the search linear in a file that repeats the start.
            token = _FORMS[start].match(text, offset, offset + 300)
            if token and _is_real(token, text):
                yield offset, _TOKENS[start]


def _is_real(token: re.Match[str], text: str) -> bool:
    if _MADE_UP.search(token[0]) or text[token.start() - 1 : token.start()] in ("+", "/"):
        return False  # The second is a chance match within base64.
    if token[0].startswith("AKIA"):  # That is only the key's name. Its secret stands nearby.
        near = _AWS_SECRET.findall(text[max(0, token.start() - 200) : token.end() + 200])
        return any(signs.looks_random(secret) and not _MADE_UP.search(secret) for secret in near)
    return signs.looks_random(token[0])
