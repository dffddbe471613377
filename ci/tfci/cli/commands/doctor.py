"""`tfci doctor`: the preflight of every pipeline, by itself."""

from __future__ import annotations

import argparse

from tfci.base.sizes import format_size
from tfci.base.text import one_line
from tfci.cli.aside import run_aside
from tfci.cli.context import Context
from tfci.cli.launch import make_request
from tfci.pipelines.machine import add_qemu_check, free_space
from tfci.pipelines.start import start


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "It installs what the toolchain lacks or has lost, so later runs need no network."
    )


def run(args: argparse.Namespace, context: Context) -> int:
    def say(topic: str, text: str) -> None:
        print(f"{topic:<10} {one_line(context.mask(text))}", flush=True)

    pipeline = start(make_request(args, context), purpose="doctor")
    add_qemu_check(pipeline.plan, pipeline.layout)
    settings, cache = context.settings(), context.cache.root
    say("settings", f"TFCI={settings.listing} in {settings.root}")
    for warning in pipeline.plan.warnings:
        say("warning", warning)
    for note in pipeline.plan.notes:
        say("note", note)
    say("disk", f"{format_size(free_space(cache))} free for {cache}")
    with run_aside(pipeline) as done:
        engine = done.record.engine
        say("groups", ", ".join(pipeline.layout.groups))
        for name, cause in engine.failures.items():
            say("engine", f"not {name}: {cause}")
        chosen = f"{engine.name} {engine.image}" if engine.image else "none: steps run on the host"
        say("engine", chosen)
        for step in done.record.steps:
            say(step.name, step.note)
    return 0
