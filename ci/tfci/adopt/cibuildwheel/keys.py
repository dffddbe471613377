"""Every key of `[tool.cibuildwheel]`, as of cibuildwheel 4.4, and what tfci does with it."""

from __future__ import annotations

import re

from tfci.adopt.cibuildwheel import forms

VARIABLES = {
    "before-all": ("TFCI_BUILD_BEFORE_ALL", forms.COMMANDS),
    "before-build": ("TFCI_BUILD_BEFORE", forms.COMMANDS),
    "environment": ("TFCI_BUILD_ENVIRONMENT", forms.ASSIGNMENTS),
    "environment-pass": ("TFCI_PASS_ENV", forms.NAMES),
    "config-settings": ("TFCI_BUILD_CONFIG_SETTINGS", forms.SETTINGS),
    "before-test": ("TFCI_WHL_TEST_BEFORE", forms.COMMANDS),
    "test-command": ("TFCI_WHL_TEST_COMMAND", forms.COMMANDS),
    "test-environment": ("TFCI_WHL_TEST_ENVIRONMENT", forms.ASSIGNMENTS),
    "test-requires": ("TFCI_WHL_TEST_REQUIRES", forms.WORDS),
    "test-extras": ("TFCI_WHL_TEST_EXTRAS", forms.EXTRAS),
    "test-groups": ("TFCI_WHL_TEST_GROUPS", forms.NAMES),
    "test-sources": ("TFCI_WHL_TEST_SOURCES", forms.WORDS),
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
