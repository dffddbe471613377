"""Resolves the index and its credentials as `twine upload` would, but with no default index."""

from __future__ import annotations

import argparse
import logging
import sys
import urllib.parse
from collections.abc import Mapping
from typing import NoReturn

import twine.settings
from twine.exceptions import TwineException

from tfci.base.errors import UsageError
from tfci.settings import Settings
from tfci.settings.variables import Upload

_ARGS, _URL = Upload.twine_args, Upload.index_url
_FROM_ENVIRONMENT = ("repository", "repository_url", "username", "password", "cert")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        hint = "It takes the options of `twine upload`, and no files."
        raise UsageError(f"{_ARGS}: {message}.", hint=hint)


def resolve(settings: Settings, environ: Mapping[str, str]) -> twine.settings.Settings:
    """Our settings win over twine's options, those over `TWINE_*`, and those over `.pypirc`."""
    # twine's log is not masked, and a server's answer may quote a password.
    logger = logging.getLogger("twine")
    logger.handlers, logger.propagate = [logging.NullHandler()], False

    parser = _Parser(add_help=False)
    twine.settings.Settings.register_argparse_arguments(parser)
    parser.set_defaults(**dict.fromkeys(_FROM_ENVIRONMENT))
    options = parser.parse_args(settings.upload.twine_args)
    for name, hint in (("sign", "Remove it."), ("attestations", "Use `tfci upload --attest`.")):
        if getattr(options, name):
            raise UsageError(f"{_ARGS}: --{name} is not supported.", hint=hint)
    named = options.repository is not None
    for name in _FROM_ENVIRONMENT:
        if getattr(options, name) is None and not (named and name == "repository_url"):
            setattr(options, name, environ.get(f"TWINE_{name.upper()}"))
    options.repository_url = settings.upload.index_url or options.repository_url
    if not (options.repository or options.repository_url):
        raise UsageError(
            "Publishing to an index is on, but no index is named, and there is no default.",
            hint=f"Set {_URL}, or put `--repository NAME` in {_ARGS} for a section of .pypirc.",
        )
    if token := settings.upload.token:
        options.password = token
    options.disable_progress_bar = True
    options.non_interactive = options.non_interactive or not (sys.stdin and sys.stdin.isatty())
    try:
        resolved = twine.settings.Settings.from_argparse(options)
        config = resolved.repository_config
        check_url(config["repository"] or "", "The index's upload URL")
    except (TwineException, KeyError, ValueError) as error:
        hint = f"Check {_URL}, {_ARGS} and .pypirc."
        raise UsageError(f"twine cannot find the index: {error}", hint=hint) from error
    if token and not (options.username or config.get("username")):
        config["username"] = "__token__"
    return resolved


def check_url(url: str, what: str) -> None:
    try:
        parts = urllib.parse.urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise UsageError(f"{what} is {url!r}.", hint="Write a URL that starts with https://.")
