"""A run in a real terminal."""

import os
import pty
import subprocess

import pytest

from harness import clean_environ


@pytest.mark.bazel
def test_a_terminal_gets_a_moving_line_and_a_closed_one_does_not_lose_the_record(tiny):
    ours, theirs = pty.openpty()
    environ = clean_environ(TFCI=tiny.listing, TERM="xterm")
    with subprocess.Popen(
        [*tiny.program, "wheel", "--force"], cwd=tiny.root, env=environ, stdout=theirs
    ) as run:
        os.close(theirs)
        shown = b""
        while b"build: " not in shown:
            shown += os.read(ours, 4096)
        os.close(ours)
    assert b"\r" in shown
    assert b"\n" not in shown
    assert run.returncode == 0
    assert '"verdict": "passed"' in (tiny.output / "run.json").read_text()
