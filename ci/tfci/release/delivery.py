"""Carries out a destination's plan. What the destination holds decides, never what it answered."""

from __future__ import annotations

import functools
import random
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, TypeVar

from tfci.base.errors import CheckError, MachineError, TfciError
from tfci.base.files import sha256_file
from tfci.base.findings import Finding
from tfci.base.text import count, format_seconds

_T = TypeVar("_T")
_FIRST_WAIT, _LONGEST_WAIT = 2.0, 120.0
_LONGEST_POLL = 10.0
_RESUME = "Run the same command again: it goes on where this one stopped."
_TAKEN_FIX = "tfci replaces no such file. Release under a new version, or remove it there yourself."


class TransientError(MachineError):
    """A fault that may pass: a server error, a timeout or a lost connection."""

    def __init__(self, message: str, *, hint: str = "", retry_after: float = 0.0) -> None:
        super().__init__(message, hint=hint)
        self.retry_after = retry_after


@dataclass(frozen=True)
class Retry:
    retries: int
    say: Callable[[str], None]

    def __call__(self, attempt: Callable[[], _T]) -> _T:
        """Return the first result, waiting twice as long after each `TransientError`."""
        tries, wait = 0, _FIRST_WAIT
        while True:
            try:
                return attempt()
            except TransientError as error:
                tries += 1
                if tries > self.retries:
                    message = f"{_sentence(error)} Gave up after {count(tries, 'attempt')}."
                    raise MachineError(message, hint=f"{error.hint}\n{_RESUME}".strip()) from error
                # The random part keeps machines that failed together from returning together.
                pause = min(max(wait * random.uniform(1, 1.25), error.retry_after), _LONGEST_WAIT)
                self.say(f"  {_sentence(error)} Trying again in {pause:.0f} s.")
                time.sleep(pause)
                wait = min(2 * wait, _LONGEST_WAIT)


def _sentence(error: TfciError) -> str:
    """A message that ends in a server's words may lack a full stop."""
    return error.message.removesuffix(".") + "."


class Place(Protocol):
    """A package index, a folder or a bucket."""

    @property
    def address(self) -> str: ...

    @property
    def unlisted_hint(self) -> str: ...

    @property
    def listing_delay(self) -> float:
        """The seconds that it may take to show a file that it has accepted."""

    def stored(self, name: str) -> str | None:
        """Return the SHA-256 of what it holds under this name."""

    def send(self, path: Path, *, replace: bool) -> None: ...


@dataclass(frozen=True)
class Transfer:
    path: Path
    sha256: str
    replaces: str | None = None
    """The hash of an earlier file of ours that this one may overwrite."""


@dataclass
class Plan:
    title: str
    place: Place
    transfers: list[Transfer] = field(default_factory=list)
    done: list[str] = field(default_factory=list)
    stale: dict[str, Callable[[], None]] = field(default_factory=dict)
    """How to remove each file of ours that the release no longer has."""
    last: list[Transfer] = field(default_factory=list)
    """The files that list the others. They go once those are known to be there."""
    findings: list[Finding] = field(default_factory=list)

    def add(self, path: Path, sha256: str, *, ours: str | None = None, last: bool = False) -> None:
        """Plan one file. `ours` is the hash of a file that it may replace."""
        stored = self.place.stored(path.name)
        if stored == sha256:
            self.done.append(path.name)
        elif stored in (None, ours):
            (self.last if last else self.transfers).append(Transfer(path, sha256, stored))
        else:
            self.refuse(path.name, _taken(self.place, stored, sha256))

    def refuse(self, name: str, message: str, *, rule: str = "name-taken") -> None:
        self.findings.append(Finding(rule=rule, path=name, message=message, fix=_TAKEN_FIX))


def carry_out(plan: Plan, retry: Retry, *, dry_run: bool) -> None:
    def report(verb: str, planned: str, name: str) -> None:
        retry.say(f"  {f'would {planned}' if dry_run else verb:<14}{name}")

    def deliver(transfers: list[Transfer]) -> None:
        for transfer in transfers:
            if not dry_run:
                retry(functools.partial(_send, plan.place, transfer))
            verbs = ("replaced", "replace") if transfer.replaces else ("sent", "send")
            report(*verbs, transfer.path.name)
        # An index may take a while to list a file, so none is waited for until all are sent.
        if not dry_run:
            _confirm(plan.place, transfers, retry)

    retry.say(f"{plan.title}: {plan.place.address}")
    for name in plan.done:
        retry.say(f"  already there {name}")
    deliver(plan.transfers)
    for name, remove in plan.stale.items():
        if not dry_run:
            retry(remove)
        report("removed", "remove", name)
    deliver(plan.last)


def _taken(place: Place, stored: str | None, sha256: str) -> str:
    return f"{place.address} holds another file of this name: SHA-256 {stored}, not {sha256}."


def _is_stored(place: Place, transfer: Transfer) -> bool:
    stored = place.stored(transfer.path.name)
    if stored not in (None, transfer.replaces, transfer.sha256):
        message = f"{transfer.path.name}: {_taken(place, stored, transfer.sha256)}"
        raise CheckError(message, hint=_TAKEN_FIX)
    return stored == transfer.sha256


def _send(place: Place, transfer: Transfer) -> None:
    if _is_stored(place, transfer):
        return
    if sha256_file(transfer.path) != transfer.sha256:
        hint = "Let any build in that folder finish, and upload again."
        raise CheckError(f"{transfer.path} changed after it was checked.", hint=hint)
    try:
        place.send(transfer.path, replace=transfer.replaces is not None)
    except TfciError as refusal:
        try:
            is_there = place.stored(transfer.path.name) is not None
        except TfciError:
            raise refusal from None  # It says more than the failure to look does.
        if not (is_there and _is_stored(place, transfer)):
            raise


def _confirm(place: Place, transfers: list[Transfer], retry: Retry) -> None:
    """Wait until the place shows each file. That is no fault, so it uses up no retry."""
    waited, pause = 0.0, _FIRST_WAIT
    for transfer in transfers:
        while not retry(functools.partial(_is_stored, place, transfer)):
            message = f"{place.address} took {transfer.path.name}, but does not list it"
            if waited >= place.listing_delay:
                hint = f"{place.unlisted_hint}\n{_RESUME}"
                raise MachineError(f"{message} after {format_seconds(waited)}.", hint=hint)
            if not waited:
                retry.say(f"  {message} yet. Waiting up to {format_seconds(place.listing_delay)}.")
            time.sleep(pause)
            waited, pause = waited + pause, min(2 * pause, _LONGEST_POLL)
