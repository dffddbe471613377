"""Ends the Bazel servers and containers of one work folder, by the ids that it records."""

from __future__ import annotations

import contextlib
import json
import re
from pathlib import Path

from tfci.base.errors import TfciError
from tfci.cli.context import Context
from tfci.runner.agent import stop_bazel_server
from tfci.runner.container import STATE_FILE
from tfci.runner.engines import ENGINE_ORDER, find_engine


def stop_environment(context: Context, work: Path) -> None:
    """The caller must know that no run is using `work`."""
    stop_bazel_server(str(work / "host" / "bazel"))
    for name in ENGINE_ORDER:
        state = work / name / STATE_FILE
        try:
            container = json.loads(state.read_bytes())["id"]
            with contextlib.closing(context.toolchain()) as toolchain:
                is_there = name != "locked-podman" or not toolchain.missing(["podman"])
                if is_there and re.fullmatch("[0-9a-f]{64}", container):
                    find_engine(name, toolchain).call("rm", "--force", container, timeout=20)
        except FileNotFoundError:
            continue
        except (TfciError, ValueError, KeyError, TypeError):
            # The engine is out of reach. The container ends by itself once this file is gone.
            (work / "activity").unlink(missing_ok=True)
        state.unlink(missing_ok=True)
