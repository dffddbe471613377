"""What differs in a checkout with the `ci/official` layout, whose scripts fix these values."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tfci._settings.variables import VARIABLES

if TYPE_CHECKING:
    from tfci._settings import Settings

DEFAULTS = {
    "TFCI_WHL_TARGET": "//{package}/tools/pip_package:wheel",
    "TFCI_BAZEL_BIN": "bazel",
    "TFCI_TOOLCHAIN_GROUPS": "",
}


def is_inert(name: str, settings: Settings) -> bool:
    return VARIABLES[name].kind == "inert"
