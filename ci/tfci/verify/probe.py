"""Runs inside the environment under test, so it imports nothing of tfci and suits Python 3.8.

It takes a request as JSON, and appends one line of JSON to a log for each thing that it learns:
what was written before a crash says where the crash was.

A target is `module` or `module:attribute`. The request's `imports` and `code` must succeed. Each
of its `further` targets may fail, and the probe then goes on with the next.
"""

from __future__ import annotations

import faulthandler
import json
import opcode
import os
import re
import sys
import traceback
import types
import warnings

_GIL_WARNING = re.compile(r"\(GIL\) has been enabled to load module '([^']+)'")
_RAISES = {opcode.opmap.get(name) for name in ("RAISE_VARARGS", "RERAISE")}


class _Probe:
    def __init__(self, log: str) -> None:
        self.log, self.pid = log, os.getpid()
        self.step = self.last_library = self.gil_module = ""
        self.flushed, self.has_gil = False, _has_gil()

    def note(self, key: str, value: object) -> None:
        if os.getpid() != self.pid:
            os._exit(0)  # A module has forked, and this is its copy of the probe.
        with open(self.log, "a", encoding="utf-8") as log:
            log.write(json.dumps([key, value]) + "\n")

    def begin(self, step: str) -> None:
        self.look_at_floats()
        if _has_gil() and not self.has_gil:
            self.has_gil = True
            self.note("gil", [self.step, self.gil_module])
        self.step, self.last_library = step, ""
        self.note("step", step)

    def look_at_floats(self) -> None:
        if not self.flushed and sys.float_info.min / 2 == 0:
            self.flushed = True
            self.note("flush", [self.step, self.last_library])

    def on_event(self, event: str, arguments: tuple[object, ...]) -> None:
        """Python calls this just before it loads an extension module, or ctypes a library."""
        if event in ("import", "ctypes.dlopen") and os.getpid() == self.pid:
            library = arguments[1 if event == "import" else 0]
            if library:
                self.look_at_floats()  # While the library before this one is still to blame.
                self.last_library = str(library)
                self.note("library", [self.step, self.last_library])

    def on_warning(self, message: object, *_: object, **__: object) -> None:
        match = _GIL_WARNING.search(str(message))
        if match and not self.gil_module:
            self.gil_module = match[1]

    def try_each(self, targets: list[str], scripts: list[str]) -> None:
        failed: list[str] = []
        for target in targets:
            if target.startswith(tuple(failed)):
                continue  # It would only run the failed package's code again.
            self.begin(target)
            try:
                found = _load(target)
                if target in scripts and not callable(found):
                    raise TypeError(f"{target} cannot be called")
            except BaseException as error:
                failed += [f"{target}.", f"{target}:"]
                self.note("outcome", [target, _describe(error)])
            else:
                self.note("outcome", [target, None])


def _has_gil() -> bool:
    return bool(getattr(sys, "_is_gil_enabled", lambda: True)())


def _load(target: str) -> object:
    name, _, attributes = target.partition(":")
    try:
        __import__(name)
    except ModuleNotFoundError as error:
        # Some hosts of plugins, such as fsspec, take `module.Class` for `module:Class`.
        parent, _, last = name.rpartition(".")
        if not (target == f"{error.name}:" and hasattr(sys.modules.get(parent), last)):
            raise
    found: object = sys.modules.get(name)
    for attribute in filter(None, attributes.split(".")):
        if isinstance(found, types.ModuleType) and not hasattr(found, attribute):
            __import__(found.__name__, fromlist=[attribute])  # It may be a module of the package.
        found = getattr(found, attribute)
    return found


def _describe(error: BaseException) -> dict[str, object]:
    """Return the fields of `Failure` in trial.py."""
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.filename != __file__
        and not re.search(r"^<frozen importlib|/importlib/__init__\.py$", frame.filename)
    ]
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    is_raised = False
    if last and frames and last.tb_frame.f_code.co_filename == frames[-1].filename:
        # The frames that Cython makes up have no code, so this slice may be empty.
        instruction = last.tb_frame.f_code.co_code[last.tb_lasti :][:1]
        is_raised = not _RAISES.isdisjoint(instruction)

    missing, link = "", error
    for _ in range(10):  # A chain of exceptions can be a circle.
        if isinstance(link, ModuleNotFoundError) and link.name:
            missing = link.name
            break
        link = link.__cause__ or link.__context__ or link
    said = "".join(traceback.format_exception_only(type(error), error))
    about = getattr(error, "path" if isinstance(error, ImportError) else "filename", "")
    return {
        "kinds": [kind.__name__ for kind in type(error).__mro__],
        "message": said.strip()[:1000],
        "trace": "".join(traceback.format_list(frames[-3:])),
        "file": frames[-1].filename if frames else "",
        "line": frames[-1].lineno if frames else 0,
        "about": str(about or ""),
        "missing": missing,
        "is_raised": is_raised,
    }


def _main() -> None:
    with open(sys.argv[1], encoding="utf-8") as stream:
        request = json.load(stream)
    del sys.argv[1:]
    faulthandler.enable()
    # Later runs, the emulated one above all, are spared the compiling, and the toolchain stays clean.
    sys.pycache_prefix, sys.dont_write_bytecode = request["bytecode"], False
    # The loader has read it by now, and this machine's own programs would crash on it.
    os.environ.pop("LD_LIBRARY_PATH", None)
    probe = _Probe(request["log"])
    probe.note("glibc", (os.confstr("CS_GNU_LIBC_VERSION") or "").rpartition(" ")[2])
    sys.addaudithook(probe.on_event)
    if not probe.has_gil:
        warnings.showwarning = probe.on_warning

    for name in request["imports"]:
        probe.begin(name)
        try:
            _load(name)
        except BaseException as error:
            probe.note("outcome", [name, _describe(error)])
            raise
    if request["code"]:
        probe.begin("the given code")
        try:
            exec(compile(request["code"], "<code>", "exec"), {"__name__": "__main__"})
        except SystemExit as stop:
            if stop.code:
                raise
    probe.try_each(request["further"], request["scripts"])

    probe.begin("Python's exit")
    with open("/proc/self/maps", encoding="utf-8", errors="surrogateescape") as maps:
        rows = [line.rstrip("\n").split(None, 5) for line in maps]
    probe.note("mapped", sorted({row[5] for row in rows if len(row) == 6 and "x" in row[1]}))
    if request["skip_exit"]:
        os._exit(0)


if __name__ == "__main__":
    _main()
