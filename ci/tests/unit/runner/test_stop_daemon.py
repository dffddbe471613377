"""Stopping Bazel's server by its pid file, with /proc as on Linux and with `ps` as on a Mac."""

import contextlib
import os
import signal
import subprocess

import pytest

from support import missing
from tfci.runner import agent

ARGUMENT = "--output_base=/a folder/base"


@pytest.fixture(params=["proc", "ps"])
def server(request, tmp_path, monkeypatch):
    """A process with a child. Its output ends when both have ended."""
    if request.param == "ps" and not os.path.exists("/bin/ps"):
        missing("there is no /bin/ps")
    monkeypatch.setattr(agent, "_HAS_PROC", request.param == "proc")
    argv = ["sh", "-c", "sleep 60 & echo started; wait", "sh", ARGUMENT]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, start_new_session=True) as process:
        process.stdout.readline()
        (tmp_path / "pid").write_text(str(process.pid))
        yield process
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def test_the_server_ends_with_its_children(server, tmp_path):
    agent.stop_daemon(str(tmp_path / "pid"), ARGUMENT)
    server.communicate(timeout=20)
    assert server.returncode == -signal.SIGKILL


@pytest.mark.parametrize("other", ["--output_base=/a folder/ba", "--output_base=/another"])
def test_a_stranger_that_has_the_same_id_now_is_left_alone(server, tmp_path, other):
    agent.stop_daemon(str(tmp_path / "pid"), other)
    server.terminate()
    assert server.wait(20) == -signal.SIGTERM
