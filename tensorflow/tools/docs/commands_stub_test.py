import runpy
from pathlib import Path

import pytest

import tensorflow as tf
from tensorflow.python import commands

HERE = Path(__file__).parent


def test_the_stub_has_the_types_of_the_library():
    stub = runpy.run_path(str(HERE / "commands_stub.py"))["stub"]()
    assert "def watch(tape: Tape, value: Value, /) -> None: ..." in stub
    assert stub == Path(commands.__file__).with_suffix(".pyi").read_text(), "See the stub's top."


def test_only_the_typed_module_calls_commands_by_name():
    package = Path(commands.__file__).parent
    callers = [path.name for path in package.rglob("*.py") if ".invoke(" in path.read_text()]
    assert callers == ["commands.py"]


def test_arguments_that_do_not_fit_are_refused():
    tape, value = commands.tape(False, True), tf.constant(1.0)._handle
    with pytest.raises(
        tf.errors.InvalidArgumentError, match=r"watch takes \(tape, value\), but got 3"
    ):
        commands.watch(tape, value, value)
    with pytest.raises(tf.errors.InvalidArgumentError, match="expected a tensor, but got an int"):
        commands.watch(tape, 1)
    with pytest.raises(tf.errors.InvalidArgumentError, match="wrong type"):
        commands.watch(commands.caller(), value)
