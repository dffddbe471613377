import runpy

import pytest

import tensorflow as tf

main = runpy.run_path("tensorflow/tools/docs/tf_doctest.py")["main"]


def test_all_examples_pass():
    assert main([]) == 0


def test_a_wrong_example_fails_only_its_module(monkeypatch, capsys):
    monkeypatch.setattr(tf.ones, "__doc__", ">>> int(tf.ones([]))\n2\n")
    assert main(["--module=ops.math_ops"]) == 0
    assert main(["--module=ops.array_ops"]) == 1
    assert "1 failed" in capsys.readouterr().out


def test_a_module_without_examples_fails(capsys):
    assert main(["--module=ops.array_ops,checkpoint.table"]) == 1
    assert "checkpoint.table has no examples" in capsys.readouterr().err


def test_an_unknown_module_is_a_usage_error(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["--module=ops.aray_ops"])
    assert "Did you mean ops.array_ops?" in capsys.readouterr().err
