"""Makes setuptools compile several sources at once. It is copied into the build's venv.

setuptools calls `install` through an entry point. Whatever a project has replaced of the compiler
may keep state between files, so such a build stays serial.
"""

from __future__ import annotations

import importlib
import os
import threading
from typing import Any

JOBS_VARIABLE = "_TFCI_COMPILE_JOBS"
_OWN_MODULES = ("distutils.", "setuptools.")
# Not Fortran, and not C++ modules, where one file needs what another leaves.
_INDEPENDENT = (".c", ".cc", ".cpp", ".cxx", ".C", ".s", ".S")


def install(distribution: object) -> None:
    compiler_class = importlib.import_module("distutils.ccompiler").CCompiler
    plain_compile = compiler_class.compile
    if not _is_unchanged(compiler_class, "compile"):  # It may also be ours, from an earlier call.
        return

    def compile(compiler: Any, sources: Any, *arguments: Any, **options: Any) -> Any:
        if not _are_independent(compiler, sources, f"{arguments} {options}"):
            return plain_compile(compiler, sources, *arguments, **options)
        from concurrent.futures import ThreadPoolExecutor

        has_failed = threading.Event()

        def compile_one(source: Any) -> Any:
            if has_failed.is_set():
                return []
            try:
                return plain_compile(compiler, [source], *arguments, **options)
            except BaseException:
                has_failed.set()
                raise

        # The largest first, so that no long one is left to run alone at the end.
        by_size = sorted(sources, key=os.path.getsize, reverse=True)
        with ThreadPoolExecutor(int(os.environ.get(JOBS_VARIABLE, "1"))) as pool:
            jobs = {source: pool.submit(compile_one, source) for source in by_size}
        # The order of the objects decides the bytes of what is linked.
        return [path for source in sources for path in jobs[source].result()]

    compiler_class.compile = compile


def _is_unchanged(owner: object, *methods: str) -> bool:
    found = (getattr(owner, name) for name in methods if hasattr(owner, name))
    return all(str(getattr(each, "__module__", "")).startswith(_OWN_MODULES) for each in found)


def _are_independent(compiler: Any, sources: Any, options: str) -> bool:
    if not isinstance(sources, (list, tuple)) or len(sources) < 2:
        return False
    names = [os.fspath(source) for source in sources]
    objects = {os.path.splitext(os.path.normpath(name))[0] for name in names}
    options += f" {getattr(compiler, 'compiler_so', '')} {getattr(compiler, 'compiler_so_cxx', '')}"
    return (
        len(objects) == len(names)
        and all(name.endswith(_INDEPENDENT) and os.path.isfile(name) for name in names)
        and "-fmodules" not in options
        and _is_unchanged(compiler, "_setup_compile", "_compile", "spawn", "call")
    )
