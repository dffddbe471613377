"""Calls the project's build backend, through pypa/build."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import build  # type: ignore[import-not-found, unused-ignore]
import tomllib  # type: ignore[import-not-found, unused-ignore]

from . import cross, environment, sdist
from .finish import CannotFinishError, finish
from .folder import Folder
from .request import Exchange, Request


def main() -> int:
    exchange = Exchange(Path(sys.argv[1]))
    request, outcome = exchange.read_request(), exchange.read_outcome()
    folder = Folder(Path(outcome.folder))
    project = folder.tree / request.subfolder

    def run_backend(
        cmd: Sequence[str], cwd: str | None = None, extra_environ: Mapping[str, str] | None = None
    ) -> None:
        _run_logged(cmd, cwd, {**os.environ, **(extra_environ or {})}, exchange.log)

    if request.sdist:
        sdist.replace_checkout(folder, request)
    if request.cross:
        os.environ.update(cross.backend_variables(request.cross))
    outcome.stage = "backend"
    try:
        builder = build.ProjectBuilder(project, str(folder.venv / "bin" / "python"), run_backend)
        settings = _config_settings(request, folder, project)
        outcome.asked = sorted(builder.get_requires_for_build(request.makes, settings))
        outcome.unmet = not _are_installed(outcome.asked, folder)
        if outcome.unmet or request.only_ask:
            return 0
        built = Path(builder.build(request.makes, folder.root / "dist", settings))
        outcome.stage = "finish"
        if request.makes == "sdist":
            sdist.repack(built, exchange.wheel)
        else:
            finish(built, folder, request, exchange)
    except (build.BuildException, build.BuildBackendException, CannotFinishError) as error:
        outcome.error = str(error)
        return 1
    finally:
        exchange.write(outcome)
    return 0


def _run_logged(argv: Sequence[str], cwd: str | None, env: dict[str, str], log: Path) -> None:
    # Unbuffered, so that a backend's own lines and the compiler's keep their order.
    env["PYTHONUNBUFFERED"] = "1"
    pipe, same = subprocess.PIPE, subprocess.STDOUT
    with subprocess.Popen(argv, cwd=cwd, env=env, stdout=pipe, stderr=same) as child:
        assert child.stdout is not None
        with log.open("ab") as stream:
            for line in child.stdout:
                stream.write(line)
                sys.stdout.buffer.write(line)
                sys.stdout.buffer.flush()
    if child.returncode != 0:
        raise subprocess.CalledProcessError(child.returncode, argv)


def _are_installed(requirements: Sequence[str], folder: Folder) -> bool:
    """With no index to install from, uv succeeds only if nothing is missing."""
    if not requirements:
        return True
    argv = [*environment.uv(folder), "pip", "install", "--no-index", f"--python={folder.venv}"]
    done = subprocess.run([*argv, "--", *requirements], env={}, capture_output=True, check=False)
    return done.returncode == 0


def _config_settings(request: Request, folder: Folder, project: Path) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for key, values in request.config_settings.items():
        settings[key] = values[0] if len(values) == 1 else values

    # These two backends build in a folder with a random name, which can end up in the wheel.
    file = project / "pyproject.toml"
    table = tomllib.loads(file.read_text(encoding="utf-8")) if file.exists() else {}
    backend = table.get("build-system", {}).get("build-backend")
    if backend == "mesonpy" and "builddir" not in settings:
        settings.setdefault("build-dir", str(project / ".mesonpy-build"))
    if backend == "mesonpy" and request.cross:
        own = request.config_settings.get("setup-args", [])
        settings["setup-args"] = [*own, f"--cross-file={cross.meson_file(folder)}"]
    if backend == "scikit_build_core.build":
        own = [*table.get("tool", {}).get("scikit-build", {}), *settings]
        if not any(key.endswith("build-dir") for key in own):
            os.environ.setdefault("SKBUILD_BUILD_DIR", str(folder.root / "build"))
    return settings
