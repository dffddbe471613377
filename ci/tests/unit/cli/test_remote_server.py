"""Where `tfci remote-server` refuses to start."""

import argparse
import sys

import pytest

from tfci.base.errors import MachineError
from tfci.cli.commands import remote_server
from tfci.cli.context import Context


def test_a_mac_is_refused_before_anything_is_installed(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    options = argparse.Namespace(port=0, dir=None, jobs=None)
    with pytest.raises(MachineError, match="only on Linux on x86-64"):
        remote_server.run(options, Context({}, tmp_path))
