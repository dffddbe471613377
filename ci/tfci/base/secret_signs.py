"""Judges by its name and its looks whether a value is a secret."""

from __future__ import annotations

import re

_SECRET_NAME = re.compile(
    r"(token|secret|passw(or)?d|pass_?phrase|credential|(api|access|private)_?key)s?\d*(_|$)"
    r"|(^|_)authorization$"
)
# These words have other meanings too, as in CACHE_KEY and FIRST_PASS.
_SUSPECT_NAME = re.compile(
    r"(key|pass|(^|_)(pat|pw|pwd|psw|psk|pin|otp|o?auth|creds?|jwt|bearer|cookie|salt|sig|signature"
    r"|dsn|webhook))s?\d*(_|$)"
)
# API_TOKEN_FILE says where a secret is, and is none.
_ABOUT_A_SECRET = re.compile(r"_(file|path|dir|sock|env|name|user|username|type|stdin|helper)$")
_ORDINARY_NAME = re.compile(
    r"(path|flags|(^|_)(dir|file|home|root|prefix|suffix|name|package|project|module|version|commit"
    r"|sha|branch|tag|target|plat|platform|arch|archs|architectures|capabilities|devices|compiler"
    r"|generator|backend|opts|options|args|filter|proxy|cc|cxx|lang|tz|term))$"
    r"|^(lc_|hermetic_|python[a-z]+$)"
)

TOKEN_FORMS = {
    start: re.compile(rf"(?<![A-Za-z0-9]){re.escape(start)}{rest}", re.ASCII)
    for start, rest in {
        "pypi-Ag": r"[\w-]{30,}",
        "ghp_": r"\w{30,}",  # GitHub's personal, OAuth, app and fine-grained tokens.
        "gho_": r"\w{30,}",
        "ghs_": r"\w{30,}",
        "github_pat_": r"\w{30,}",
        "glpat-": r"[\w-]{20,}",  # GitLab
        "xox": r"[abeprs]-[\w-]{20,}",  # Slack
        "AKIA": r"[A-Z0-9]{16}\b",  # AWS
        "AIza": r"[\w-]{35}",  # Google
        "eyJ": r"[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]*",  # A JSON Web Token.
    }.items()
}
"""Tokens that their issuers make recognizable, by how they start."""

_SWITCH = re.compile(r"true|false|none|null|auto|default|unset|(en|dis)abled?|required", re.I)
_PLAIN_WORD = re.compile(r"[A-Z]?[a-z]{1,12}|[A-Z]{1,12}")
_NUMBER = re.compile(r"-?\d{1,10}|v?\d+([.,;]\d+)+[a-z0-9.+]{0,16}")
_PLATFORM = re.compile(r"linux|macos|x86|aarch64|arm64")
_PIECE_OF_A_NAME = re.compile(r"[A-Za-z]{0,20}\d{0,8}[a-z]?")
_SYLLABLE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")


def _in_words(name: str) -> str:
    """Spell `dbPassword`, `--db-password` and `DB_PASSWORD` alike."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[.-]", "_", name).lower().lstrip("_")


def is_secret_name(name: str) -> bool:
    name = _in_words(name)
    return bool(_SECRET_NAME.search(name)) and not _ABOUT_A_SECRET.search(name)


def is_login(name: str) -> bool:
    """Whether a variable of this name may hold a secret, or say where one is."""
    name = _in_words(name)
    return bool(_SECRET_NAME.search(name) or _SUSPECT_NAME.search(name))


def is_secret(name: str, value: str) -> bool:
    """Whether the name, or the value's form, leaves no doubt."""
    if "PRIVATE KEY" in value and "-----BEGIN" in value:
        return True
    is_count = "tokens" in name.lower() and value.isdigit()
    return is_secret_name(name) and not _SWITCH.fullmatch(value) and not is_count


def is_suspect(name: str, value: str) -> bool:
    """Whether the name hints at a secret, and the value could be one."""
    name = _in_words(name)
    if not _SUSPECT_NAME.search(name) or _ABOUT_A_SECRET.search(name):
        return False
    if name.startswith("tfci_"):  # The table of variables says which of them are secrets.
        return False
    return len(value) >= 6 and not _SWITCH.fullmatch(value) and not _is_path(value)


def is_ordinary(name: str, value: str) -> bool:
    """Whether a value that is handed to a build is plainly a setting, which logs should show."""
    if len(value) < 8 or _ORDINARY_NAME.search(_in_words(name)):
        return True
    if _PLAIN_WORD.fullmatch(value) or _NUMBER.fullmatch(value) or _is_path(value):
        return True
    is_option = re.match(r"--?[A-Za-z]", value)
    is_name = ("." in value or _PLATFORM.search(value)) and _is_made_of_words(value)
    # Of a URL or an option, only the parts that are secrets get masked.
    return bool(is_option or is_name or "://" in value)


def looks_random(value: str) -> bool:
    """Whether it is like base64 of random bytes. Hex is not: a commit and a hash look the same."""
    if not re.fullmatch(r"[\w+/=-]{20,}", value, re.ASCII):
        return False
    for run in re.findall(r"[A-Za-z0-9]{14,}", value):
        # In a name such as AddSupportForArm64, the kind of character changes far less often.
        if run not in (run.lower(), run.upper()) and len(run) < 3 * len(_SYLLABLE.findall(run)):
            return True
    return False


def _is_path(value: str) -> bool:
    if looks_random(value):  # base64 has slashes too.
        return False
    return value.startswith(("/", "./", "../", "~/")) or ("/" in value and _is_made_of_words(value))


def _is_made_of_words(value: str) -> bool:
    return all(_PIECE_OF_A_NAME.fullmatch(piece) for piece in re.split(r"[/._-]", value))
