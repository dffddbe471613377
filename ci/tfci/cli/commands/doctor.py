"""`tfci doctor`: the preflight of every pipeline, by itself."""

from __future__ import annotations

import argparse

from tfci.cli.context import Context


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It installs what is missing of the toolchain, so later runs need no network."


def run(args: argparse.Namespace, context: Context) -> int:
    import contextlib

    from tfci.base.text import one_line
    from tfci.engine.output import create_output_dir
    from tfci.engine.record import EngineRecord
    from tfci.pipelines import make_layout, preflight
    from tfci.runner.runner import open_runner

    def say(topic: str, text: str) -> None:
        print(f"{topic:<10} {one_line(context.mask(text))}", flush=True)

    layout, engine = make_layout(context), EngineRecord()
    say("settings", f"TFCI={layout.settings.listing} in {layout.root}")
    for warning in layout.settings.warnings:
        say("warning", warning)
    say("disk", f"{preflight.check_machine(layout)} for {layout.settings.cache.root}")
    create_output_dir(layout.settings.output_dir)
    context.need_packages()
    with contextlib.closing(layout.toolchain):
        layout.toolchain.ensure(*layout.groups)
        say("toolchain", ", ".join(layout.groups))
        with open_runner(layout, engine) as runner:
            for name, cause in engine.failures.items():
                say("engine", f"not {name}: {cause}")
            say(
                "engine",
                f"{engine.name} {engine.image}" if engine.image else "none: steps run on the host",
            )
            say("memory", preflight.check_memory(runner))
            said = bytearray()
            status = runner.run(["bazel", "--version"], said.extend)
            preflight.check_bazel(layout, status, said.decode(errors="replace"))
            say("bazel", said.decode(errors="replace").strip().rpartition("\n")[2])
    return 0
