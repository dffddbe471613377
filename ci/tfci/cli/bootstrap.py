"""Installs tfci's pinned Python packages when it runs from a checkout.

Settings, `--help` and `--dry-run` need only the standard library, so a mistake is reported before
anything is downloaded. The packages then join the running process; there is no second start.
"""

from __future__ import annotations

import contextlib
import functools
import importlib.util
import os
import site
import sys
from collections.abc import Mapping
from pathlib import Path

from tfci.base import resources
from tfci.base.cache import Cache, default_cache_dir, is_complete
from tfci.base.errors import MachineError
from tfci.base.files import fingerprint, sha256_file
from tfci.base.network import NETWORK_HINT, pip_environment
from tfci.base.process import capture
from tfci.base.secrets import Masker

_VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"
_BASE_PYTHON = sys.executable
_in_use = contextlib.ExitStack()


def activate(cache: Cache, environ: Mapping[str, str]) -> None:
    if sys.executable == _BASE_PYTHON:
        venv = ensure_venv(resources.PACKAGE.parent / "requirements.txt", cache, environ)
        site.addsitedir(str(venv / "lib" / f"python{_VERSION}" / "site-packages"))
        sys.executable = str(venv / "bin" / "python")


def print_development_venv(environ: Mapping[str, str]) -> int:
    cache = Cache(Path(environ.get("TFCI_CACHE_DIR") or default_cache_dir(environ)).resolve())
    try:
        print(ensure_venv(resources.PACKAGE.parent / "requirements-dev.txt", cache, environ))
    except MachineError as error:
        print(
            Masker.for_values(environ)(f"error: {error.message}\n  {error.hint}"), file=sys.stderr
        )
        return error.exit_code
    return 0


def ensure_venv(requirements: Path, cache: Cache, environ: Mapping[str, str]) -> Path:
    """Return a venv of this Python that holds exactly the hashed `requirements`."""
    cache.create()
    venv = cache.host / fingerprint(sha256_file(requirements), sys.version, _real_python())
    _in_use.enter_context(cache.using(venv))
    if not is_complete(venv):
        with cache.making(venv) as lock:
            if lock is not None:
                _install(venv, requirements, environ, lock)
    with contextlib.suppress(OSError):
        os.utime(venv)
    return venv


@functools.cache
def _real_python() -> str:
    return os.path.realpath(_BASE_PYTHON)


def _install(venv: Path, requirements: Path, environ: Mapping[str, str], lock: int) -> None:
    fix = (
        f"On Debian or Ubuntu: sudo apt-get install python{_VERSION}-venv. On Fedora: sudo dnf "
        "install python3-pip. Or name another interpreter in PYTHON."
    )
    for module, part in (("venv", "venv"), ("ensurepip", "pip (ensurepip)")):
        if importlib.util.find_spec(module) is None:
            raise MachineError(f"{_BASE_PYTHON} comes without {part}, which tfci needs.", hint=fix)
    print(f"Installing the Python packages of {requirements.name} (once)...", file=sys.stderr)
    env = pip_environment(environ)
    create = [_BASE_PYTHON, "-I", "-m", "venv", str(venv)]
    capture(create, what="Making a venv with pip", env=env, timeout=300, hint=fix, holding=[lock])
    install = [
        str(venv / "bin" / "python"),
        "-I",
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-compile",
    ]
    capture(
        [*install, "--no-deps", "--require-hashes", "--only-binary=:all:", "-r", requirements],
        what=f"Installing {requirements}",
        env=env,
        timeout=1800,
        hint=f"{NETWORK_HINT} pip's own settings, such as PIP_INDEX_URL, are honoured.",
        holding=[lock],
    )
