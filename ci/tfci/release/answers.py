"""Turns an index's refusal into an error that quotes it, with advice that suits its cause."""

from __future__ import annotations

import html
import re

import requests

from tfci.base.errors import CheckError, MachineError, TfciError, UsageError
from tfci.base.network import NETWORK_HINT
from tfci.base.secrets import Masker
from tfci.base.text import one_line
from tfci.release.delivery import TransientError

LOGIN_HINT = (
    "Set TFCI_ARTIFACT_FINAL_PYPI_TOKEN, or TWINE_USERNAME and TWINE_PASSWORD, or use .pypirc."
)
_LONGEST_ANSWER = 1 << 20
_MARKUP = re.compile(
    r"(?is)<(style|script)\b.*?(</\1>|\Z)|<!--.*?(-->|\Z)|</?[a-z!?][\w:-]*([\s/][^<>]*)?>"
)

# A 403 also stands for a full quota, a frozen project or a rule of the index. Only its text tells.
_LOGIN = r"(authenticat\w+|credentials?|password|token|api key|login|username)"
_WRONG = r"(invalid|non-existent|bad|wrong|incorrect|expired|revoked|missing|failed|required)"
_BLAMES_LOGIN = re.compile(
    rf"\b{_WRONG}( [\w-]+){{0,2}} {_LOGIN}\b|\b{_LOGIN}( is| has| was| are)? {_WRONG}\b"
    r"|\bunauthenticated\b|\bnot (logged in|authenticated)\b",
    re.I,
)
# The words of the stock pages of web servers and frameworks, which give no reason.
_STOCK_WORDS = re.compile(
    r"403|forbidden|error|message|access|was|denied|to|this|resource|sorry|the|requested|url"
    r"|caused|an|none|nginx|unauthorized",
    re.I,
)


class LoginError(UsageError):
    """The index does not accept the login."""


def quote(response: requests.Response, mask: Masker) -> str:
    """Return the status and the server's own words, as one line of plain text."""
    body = next(response.iter_content(_LONGEST_ANSWER), b"").decode(errors="replace")
    said = mask(f"{response.reason}. {body}")
    said = " ".join(html.unescape(_MARKUP.sub(" ", said)).split())
    if response.is_redirect:
        said += f" It points to {response.headers['location']}."
    return one_line(mask(f"{response.status_code} {said}"))


def refusal(response: requests.Response, what: str, mask: Masker, *, url_hint: str) -> TfciError:
    """`what` starts the message. `url_hint` is the advice if the address seems to be wrong."""
    status, answer = response.status_code, quote(response, mask)
    message = f"{what}: {answer}"
    if status >= 500 or status in (408, 429):
        after = response.headers.get("Retry-After", "")
        return TransientError(message, retry_after=float(after) if after.isdecimal() else 0.0)
    if status == 401 or (status == 403 and _BLAMES_LOGIN.search(answer)):
        return LoginError(message, hint=LOGIN_HINT)
    if status == 403 and not _gives_reason(answer):
        hint = f"It gives no reason, which is how some indexes refuse a login.\n{LOGIN_HINT}"
        return LoginError(message, hint=hint)
    if status in (404, 405, 410) or status < 400:
        return UsageError(message, hint=url_hint)
    return CheckError(message, hint="Correct what the index names, and upload again.")


def _gives_reason(answer: str) -> bool:
    words = re.findall(r"[^\W\d]+", re.sub(r"\S+://\S+", "", answer))
    return not all(map(_STOCK_WORDS.fullmatch, words))


def network_error(url: str, error: requests.RequestException) -> MachineError:
    if isinstance(error, requests.Timeout):
        return TransientError(f"{url} timed out.", hint="Raise TFCI_UPLOAD_TIMEOUT if it is slow.")
    cause: BaseException = error
    while cause.__context__:
        cause = cause.__context__
    kind = MachineError if isinstance(error, requests.exceptions.SSLError) else TransientError
    return kind(f"The connection to {url} failed: {cause}.", hint=NETWORK_HINT)
