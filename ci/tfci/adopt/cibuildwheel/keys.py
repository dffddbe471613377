"""Every key of `[tool.cibuildwheel]`, as of cibuildwheel 4.4, and what tfci does with it."""

from __future__ import annotations

import re

from tfci.adopt.cibuildwheel import forms
from tfci.settings.variables import Build, General, WheelTests

VARIABLES = {
    "before-all": (Build.before_all.name, forms.COMMANDS),
    "before-build": (Build.before.name, forms.COMMANDS),
    "environment": (Build.environment.name, forms.ASSIGNMENTS),
    "environment-pass": (General.pass_env.name, forms.NAMES),
    "config-settings": (Build.config_settings.name, forms.SETTINGS),
    "before-test": (WheelTests.before.name, forms.COMMANDS),
    "test-command": (WheelTests.command.name, forms.COMMANDS),
    "test-environment": (WheelTests.environment.name, forms.ASSIGNMENTS),
    "test-requires": (WheelTests.requires.name, forms.WORDS),
    "test-extras": (WheelTests.extras.name, forms.EXTRAS),
    "test-groups": (WheelTests.groups.name, forms.NAMES),
    "test-sources": (WheelTests.sources.name, forms.WORDS),
}
"""The keys that become a variable, with its name and their form."""

SELECTORS = ("build", "skip", "test-skip")
"""The keys that hold patterns of builds. cibuildwheel does not read them in an override."""

_AUDIT = "tfci applies its own audit"
_BUILDS = "tfci builds for CPython, in the versions that --python or TFCI names"
_NOT_HONOURED = {
    "archs": "The platform's env file in TFCI names the processor",
    "audit-command": _AUDIT,
    "audit-requires": _AUDIT,
    "build-frontend": "tfci calls the build backend itself; config-settings reach it",
    "build-verbosity": "The build's log holds all that the backend prints",
    "container-engine": "TFCI_DOCKER_ENGINE and TFCI_DOCKER_ARGS choose and set up the engine",
    "dependency-versions": "`tfci lock` pins the tools",
    "enable": _BUILDS,
    "free-threaded-support": _BUILDS,  # What `enable` was before cibuildwheel 3.
    "repair-wheel-command": "tfci repairs the wheel; TFCI_WHL_AUDIT_EXCLUDE leaves a library out",
}
_IMAGE = re.compile(
    r"(many|musl)linux-(pypy_)?(x86_64|i686|aarch64|ppc64le|s390x|armv7l|riscv64)-image"
)

_NOT_FOR_LINUX = ("pyodide-version", "test-runtime", "xbuild-files", "xbuild-tools")

SYSTEMS = ("linux", "macos", "windows", "android", "ios", "pyodide")

NAMES = (*VARIABLES, *SELECTORS, *_NOT_HONOURED, *_NOT_FOR_LINUX, "manylinux-x86_64-image")


def is_known(key: str) -> bool:
    return key in NAMES or bool(_IMAGE.fullmatch(key))


def instead_of(key: str) -> str:
    """Return what takes the place of a key that matters and is not honoured; else nothing."""
    image = _IMAGE.fullmatch(key)
    if image is None:
        return _NOT_HONOURED.get(key, "")
    if image[1] == "musl":
        return "tfci builds no musllinux wheels"
    return "tfci builds in its own image, or in TFCI_DOCKER_IMAGE, for TFCI_WHL_AUDIT_PLAT"
