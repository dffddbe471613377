"""Runs inside the environment under test, so it imports nothing of tfci.

It takes a request as JSON, and appends one line of JSON to a log for each thing that it learns:
what was written before a crash says where the crash was.
"""

import faulthandler
import importlib
import json
import os
import sys


def _main() -> None:
    with open(sys.argv[1], encoding="utf-8") as stream:
        request = json.load(stream)
    del sys.argv[1:]
    faulthandler.enable()
    # The loader has read it by now, and this machine's own programs would crash on it.
    os.environ.pop("LD_LIBRARY_PATH", None)

    def note(key: str, value: object) -> None:
        with open(request["log"], "a", encoding="utf-8") as log:
            log.write(json.dumps([key, value]) + "\n")

    note("glibc", (os.confstr("CS_GNU_LIBC_VERSION") or "").rpartition(" ")[2])
    for name in request["imports"]:
        note("step", f"import {name}")
        importlib.import_module(name)
    if request["code"]:
        note("step", "the given code")
        try:
            exec(compile(request["code"], "<code>", "exec"), {"__name__": "__main__"})
        except SystemExit as stop:
            if stop.code:
                raise
    for name in request["optional"]:
        if name in sys.modules:
            note("loaded", name)
            continue
        note("step", f"import {name}")
        try:
            importlib.import_module(name)
        except Exception as error:
            note("refused", f"{name}: {type(error).__name__}: {str(error)[:300]}")
        else:
            note("extra", name)
    with open("/proc/self/maps", encoding="utf-8", errors="surrogateescape") as maps:
        rows = [line.rstrip("\n").split(None, 5) for line in maps]
    for path in {row[5] for row in rows if len(row) == 6 and "x" in row[1]}:
        note("mapped", path)
    note("step", "Python's exit")
    note("finished", True)


if __name__ == "__main__":
    _main()
