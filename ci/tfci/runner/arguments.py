"""Reads `TFCI_DOCKER_ARGS`: its options one by one, and the GPUs that it asks for."""

from __future__ import annotations

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass

from tfci.base.errors import UsageError
from tfci.settings import Settings
from tfci.settings.variables import Container

_GPU_KEYS = ("capabilities", "count", "device", "driver", "options")
_MOST_GPUS = 1024


@dataclass(frozen=True)
class Arguments:
    options: list[list[str]]
    """Each with the words of its value. `--gpus` is not among them."""
    gpus: list[str]
    """The values of `--gpus`, which each engine takes in a form of its own."""


def read_arguments(settings: Settings) -> Arguments:
    options, gpus = [], []
    for option in split_options(settings.container.args):
        name, has_value, value = option[0].partition("=")
        if name != "--gpus":
            options.append(option)
            continue
        try:
            (request,) = [value, *option[1:]] if has_value else option[1:]
            cdi_devices(request)
        except (ValueError, csv.Error) as error:
            raise refusal(
                settings,
                option,
                "does not say which GPUs",
                hint="Write `--gpus all`, `--gpus 2` or `--gpus device=0`.",
            ) from error
        gpus.append(request)
    return Arguments(options, gpus)


def refusal(settings: Settings, option: Sequence[str], fault: str, *, hint: str) -> UsageError:
    text = f"has `{' '.join(option)}`, which {fault.rstrip('.')}"
    return settings.refusal(Container.args, settings.mask(text), hint=hint)


def split_options(words: Sequence[str]) -> list[list[str]]:
    options: list[list[str]] = []
    for word in words:
        if not options or re.match(r"-\D", word):  # As in `--pids-limit -1`, a number is a value.
            options.append([])
        options[-1].append(word)
    return options


def cdi_devices(request: str) -> list[str]:
    """Return the names that NVIDIA's CDI file has for what Docker's `--gpus REQUEST` means.

    The request is a line of CSV, in which a field with no key is a count. Raises `ValueError`.
    """
    fields = {}
    for field in next(csv.reader([request], strict=True)):
        key, has_key, value = field.partition("=")
        if not has_key:
            key, value = "count", field
        if key not in _GPU_KEYS or key in fields or not value:
            raise ValueError(field)
        fields[key] = value
    if not fields or {"count", "device"} <= fields.keys():
        raise ValueError(request)
    count = fields.get("count", "1")
    if "device" in fields:
        names = fields["device"].split(",")
    elif count in ("all", "-1"):
        names = ["all"]
    elif 0 <= int(count) <= _MOST_GPUS:
        names = [str(index) for index in range(int(count))]
    else:
        raise ValueError(count)
    return [f"nvidia.com/gpu={name}" for name in names]
