"""Finds the secrets in variables, command lines and shell text."""

from __future__ import annotations

import base64
import contextlib
import re
import shlex
import string
from collections.abc import Mapping, Sequence

from tfci.base import secret_signs as signs

URL_PASSWORD = re.compile(r"://[^\s/:@]{0,256}:([^\s/]{1,2048})@")
_IN_URLS = (
    URL_PASSWORD,
    re.compile(r"://([^\s/:@]{16,2048}):?(?:x-oauth-basic)?@"),  # A token as the user's name.
    re.compile(r"/t/([\w-]{16,})"),  # The form that conda channels use.
)
_JSON_FIELD = re.compile(r'"([\w.-]{1,64})"\s*:\s*"((?:[^"\\]|\\.)*)"')
_SCHEME = re.compile(r"(Bearer|Basic|Token)(?:\s+|$)(.*)", re.I | re.DOTALL)
_NAMED = re.compile(r"(?<![\w.-])([\w.-]+)=")
_REFERENCE = re.compile(r"\$\{?\w+\}?|\$[({].*|`.*", re.DOTALL)
_UNEXPANDED = re.compile(r"\$\{?[A-Z_][A-Z0-9_]*\b\}?")

# Bazel's --test_env and --remote_header with their kin, and those of docker and curl.
_GIVES_VARIABLE = re.compile(r"--(\w+_)?env|--define|--build-arg|-e")
_GIVES_HEADER = re.compile(r"--(\w+_)?header|-H")
# Elsewhere than among twine's options, `-p` is a port or a path.
_TWINE_NAME = re.compile(r"PYPI|TWINE", re.I)
_TWINE_PASSWORD = re.compile(r"-p|--p[a-z]*")


class Search:
    """Collects secrets. Those in `likely` are masked too, but a build may need them as settings."""

    def __init__(self, variables: Mapping[str, str]) -> None:
        """`variables` are searched, and give their values to `$NAME` and `--test_env=NAME`."""
        self.certain: set[str] = set()
        self.likely: set[str] = set()
        self._variables = variables
        self._seen: set[str] = set()
        for name, value in variables.items():
            self.variable(name, value)

    def variable(self, name: str, value: str) -> None:
        self._named(name, value)
        self.text(value)
        if _TWINE_NAME.search(name):
            for option, given in _options(lenient_words(value)):
                if _TWINE_PASSWORD.fullmatch(option):
                    self.certain.add(given)

    def handed(self, assignment: str) -> None:
        """Take `NAME=VALUE`, or a `NAME` to inherit, which the user hands to a build or a test.

        Whatever its name, the value counts as a secret unless it is plainly something else.
        """
        name, has_value, value = assignment.partition("=")
        expanded = string.Template(value).safe_substitute(self._variables)
        unescaped = re.sub(r"\\([$`])", r"\1", value)  # As bash reads it between double quotes.
        inherited = self._variables.get(name, "")
        for each in {value, expanded, unescaped} if has_value else {inherited}:
            if not _REFERENCE.fullmatch(each):
                self.variable(name, each)
                if not signs.is_ordinary(name, _UNEXPANDED.sub("", each)):
                    self.likely.add(each)

    def text(self, text: str) -> None:
        """Search any text: it may be a command, a URL or JSON."""
        if text in self._seen:  # A variable may name itself.
            return
        self._seen.add(text)
        for name, value in _JSON_FIELD.findall(text):
            self._named(name, value)
        self.words(lenient_words(text))

    def words(self, words: Sequence[str]) -> None:
        # What Bazel hands to a test is a command line of its own.
        words = [word.removeprefix("--test_arg=") for word in words if word != "--test_arg"]
        for word, following in zip(words, [*words[1:], ""], strict=False):
            self._word(word)
            if re.search(r"(^Bearer|[=:](Bearer|Basic))$", word) and len(following) >= 8:
                self._credential(following)  # The blank after the scheme was not quoted.
        for option, value in _options(words):
            if _GIVES_VARIABLE.fullmatch(option) and not value.startswith("-"):
                self.handed(value)
            elif _GIVES_HEADER.fullmatch(option) and not value.startswith("-"):
                self._header(value)
            elif option in ("-u", "--user"):
                self.handed(f"login={value.partition(':')[2]}")
            elif not value.startswith("-") and not option.startswith("--no"):
                self._assigned(option, value)

    def _word(self, word: str) -> None:
        for pattern in _IN_URLS:
            self.certain.update(pattern.findall(word))
        for start, form in signs.TOKEN_FORMS.items():
            if start in word:
                self.certain.update(form.findall(word))
        # A webhook's secret is a part of its URL.
        parts = re.split(r"[/?&=]", word) if "://" in word else [word]
        self.likely.update(p for p in parts if not _has_name(p) and signs.looks_random(p))
        for match in _NAMED.finditer(word):
            value = word[match.end() :]
            self._assigned(match[1], value)
            # In a query or a connection string, the value ends where the next field starts.
            self._assigned(match[1], re.split("[&;,]", value, maxsplit=1)[0])
        if len(word.split()) > 1:
            self.text(word)

    def _assigned(self, name: str, value: str) -> None:
        if _REFERENCE.fullmatch(value):
            value = self._variables.get(value.strip("${}"), "")
        self._named(name, value)

    def _named(self, name: str, value: str) -> None:
        if signs.is_secret(name, value):
            self._credential(value)
        elif signs.is_suspect(name, value) or (signs.looks_random(value) and not _has_name(value)):
            self.likely.add(value)

    def _header(self, header: str) -> None:
        name, value = [*re.split(r"[=:]\s*", header, maxsplit=1), ""][:2]
        if _REFERENCE.fullmatch(value):
            return
        # A header that is no login mostly holds a short word, such as the name of a system.
        if len(value) > 6 or signs.is_secret(name, value) or signs.is_suspect(name, value):
            self._credential(value)

    def _credential(self, value: str) -> None:
        """The word Bearer is no secret, and a Basic login holds a password that is one."""
        if scheme := _SCHEME.fullmatch(value):
            value = scheme[2]
            if _REFERENCE.fullmatch(value):
                value = self._variables.get(value.strip("${}"), "")
        self.certain.add(value)
        with contextlib.suppress(ValueError):
            login = base64.b64decode(value, validate=True).decode("ascii")
            self.certain.add(login.partition(":")[2])


def _has_name(word: str) -> bool:
    """Whether it is NAME=VALUE, and not base64 with its padding."""
    return "=" in word.rstrip("=")


def _options(words: Sequence[str]) -> list[tuple[str, str]]:
    """Pair each option with what would be its value: `--a=1`, `--a 1`, `-a1` and `-a 1`."""
    pairs = []
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if word.startswith("--"):
            option, has_value, value = word.partition("=")
            pairs.append((option, value if has_value else following))
        elif word.startswith("-"):
            pairs.append((word[:2], word[2:].removeprefix("=") or following))
    return pairs


def lenient_words(text: str) -> list[str]:
    """Split as a shell would. A text whose quotes are not closed may hold a secret all the same."""
    if re.search(r"""['"\\]""", text):
        with contextlib.suppress(ValueError):
            return shlex.split(text)
    return re.sub("['\"]", "", text).split()
