"""Ends the servers and containers of one work folder, by the ids that it records."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Callable
from pathlib import Path

from tfci.backends.bazel.server import stop_on_host
from tfci.base.errors import TfciError
from tfci.runner.container import STATE_FILE
from tfci.runner.engines import ENGINE_ORDER, find_engine
from tfci.toolchain import Toolchain


def stop_environment(open_toolchain: Callable[[], Toolchain], work: Path) -> None:
    """The caller must know that no run is using `work`."""
    stop_on_host(work)
    for name in ENGINE_ORDER:
        state = work / name / STATE_FILE
        try:
            container = json.loads(state.read_bytes())["id"]
            with contextlib.closing(open_toolchain()) as toolchain:
                is_there = name != "locked-podman" or not toolchain.missing(["podman"])
                if is_there and re.fullmatch("[0-9a-f]{64}", container):
                    find_engine(name, toolchain).call("rm", "--force", container, timeout=20)
        except FileNotFoundError:
            continue
        except (TfciError, ValueError, KeyError, TypeError):
            # The engine is out of reach. The container ends by itself once this file is gone.
            (work / "activity").unlink(missing_ok=True)
        state.unlink(missing_ok=True)
