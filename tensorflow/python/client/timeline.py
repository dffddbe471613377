"""Step statistics as a timeline for chrome://tracing or Perfetto."""

from __future__ import annotations

import json
import re
from typing import Any

from tensorflow.python.framework import errors


class Timeline:
    """Takes the `step_stats` of a RunMetadata from a run with a `trace_level`."""

    def __init__(self, step_stats: Any, graph: Any = None) -> None:
        self._step_stats = step_stats

    def generate_chrome_trace_format(
        self, show_dataflow: bool = True, show_memory: bool = False, op_time: str = "schedule"
    ) -> str:
        """Returns JSON with a row for each thread, a bar for each node, and arrows for its inputs."""
        errors.reject_unsupported(
            "generate_chrome_trace_format", show_memory=show_memory, op_time=op_time != "schedule"
        )
        events: list[dict[str, Any]] = []
        bars = []
        for pid, device in enumerate(self._step_stats.dev_stats):
            events.append(
                {
                    "ph": "M",
                    "name": "process_name",
                    "pid": pid,
                    "args": {"name": f"{device.device} Compute"},
                }
            )
            bars += [_bar(node, pid) for node in device.node_stats]
        bars.sort(key=lambda bar: bar["ts"])
        events += bars + (_arrows(bars) if show_dataflow else [])
        return json.dumps({"traceEvents": events}, indent=1)


def _bar(node: Any, pid: int) -> dict[str, Any]:
    label = re.fullmatch(r".* = (\w+)\((.*)\)", node.timeline_label)
    op, inputs = (label[1], label[2].split(", ")) if label else ("unknown", [])
    return {
        "ph": "X",
        "cat": "Op",
        "name": op,
        "pid": pid,
        "tid": node.thread_id,
        "ts": node.all_start_micros,
        "dur": node.all_end_rel_micros,
        "args": {"name": node.node_name, "op": op}
        | {f"input{i}": name for i, name in enumerate(inputs) if name},
    }


def _arrows(bars: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """For each value that passes from one thread to another."""
    arrows: list[dict[str, Any]] = []
    latest: dict[str, dict[str, Any]] = {}
    for bar in bars:
        for key, name in bar["args"].items():
            source = latest.get(name.partition(":")[0]) if key.startswith("input") else None
            if source is not None and (source["pid"], source["tid"]) != (bar["pid"], bar["tid"]):
                common = {"cat": "DataFlow", "name": name, "id": len(arrows)}
                for phase, end, time in (
                    ("s", source, source["ts"] + source["dur"]),
                    ("t", bar, bar["ts"]),
                ):
                    arrows.append(
                        common | {"ph": phase, "pid": end["pid"], "tid": end["tid"], "ts": time}
                    )
        latest[bar["args"]["name"]] = bar
    return arrows
