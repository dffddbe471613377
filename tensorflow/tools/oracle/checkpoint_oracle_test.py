"""Checkpoints pass both ways, and modules list their members in the same order."""

import subprocess
import sys

from original import run_original

PROGRAM = """
import sys
import numpy as np
import tensorflow as tf

class MyHTTPLayer(tf.Module):
    def __init__(self, n):
        super().__init__()
        with self.name_scope:
            self.z = tf.Variable(np.full([2, 3], n, np.float32), name="z")
        self.items = [tf.Variable(n, name="int"), {"b/.": tf.Variable(n > 0, name="bool", trainable=False)}]
        self.a = tf.Variable([str(n), ""], name="text")

def build(n):
    model = tf.Module(name="model")
    model.layers = [MyHTTPLayer(n), MyHTTPLayer(2 * n)]
    model.shared = model.layers[0].z
    model.many = [tf.Variable(tf.cast(n + i, tf.bfloat16), name="many") for i in range(40)]
    return model, tf.train.Checkpoint(model=model, random=tf.random.Generator.from_seed(n))

mine, other = sys.argv[1:]
if other:
    model, checkpoint = build(0)
    checkpoint.restore(tf.train.latest_checkpoint(other)).assert_consumed()
    print([(v.name, v.trainable, np.asarray(v.numpy()).tolist()) for v in model.variables])
    print([m.name for m in model.submodules], len(model.trainable_variables))
    print(checkpoint.random.uniform_full_int([2]).numpy())
    print(tf.train.list_variables(other), int(checkpoint.save_counter))
if mine:
    checkpoint = build(7)[1]
    checkpoint.write(checkpoint.save(mine + "/model"))  # The second save replaces the first.
"""


ITERATOR = """
import sys
import tensorflow as tf

mine, other = sys.argv[1:]
iterator = iter(tf.data.Dataset.range(3))
tf.train.Checkpoint(step=tf.Variable(7), it=iterator).write(mine)
if other:
    checkpoint = tf.train.Checkpoint(step=tf.Variable(0))
    checkpoint.read(other).expect_partial()
    try:
        tf.train.Checkpoint(it=iterator).read(other)
    except (tf.errors.OpError, ValueError):
        print(int(checkpoint.step), "refused")
"""


def test_an_iterator_of_the_other_is_refused_but_the_rest_is_restored(tmp_path):
    ours = [sys.executable, "-c", ITERATOR, tmp_path / "ours"]
    subprocess.check_call([*ours, ""], cwd=tmp_path)
    theirs = run_original("-c", ITERATOR, tmp_path / "theirs", tmp_path / "ours")
    found = subprocess.check_output([*ours, tmp_path / "theirs"], text=True, cwd=tmp_path)
    assert found == theirs == "7 refused\n"


def test_each_restores_what_the_other_saved(tmp_path):
    def run_ours(*arguments):
        return subprocess.check_output(
            [sys.executable, "-c", PROGRAM, *arguments], text=True, cwd=tmp_path
        )

    run_ours(tmp_path / "ours", "")
    theirs = run_original("-c", PROGRAM, tmp_path / "theirs", tmp_path / "ours")
    assert "14.0" in theirs
    assert run_ours("", tmp_path / "theirs") == theirs
