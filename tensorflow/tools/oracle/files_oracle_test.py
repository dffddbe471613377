"""TFRecord files pass both ways, and one compiled plugin serves both libraries."""

import os
import subprocess
import sys
from pathlib import Path

from original import run_original

# Bazel puts it there. Without Bazel, compile it, and name it in the variable.
BUILT = Path(__file__).parents[3] / "examples" / "filesystem_plugin" / "memory_plugin.so"
PLUGIN = os.environ.get("TF_EXAMPLE_PLUGIN", BUILT)

# Reads the files of the first folder, unless it is "", and writes its own into the second.
RECORDS = """
import sys
import numpy as np, tensorflow as tf

random = np.random.default_rng(0)
example = tf.train.Example(features={"feature": {"x": {"float_list": {"value": [1.5]}}}})
records = [example.SerializeToString(), *(random.bytes(n) for n in (0, 1, 600_000, 9)), bytes(10**6)]
for kind in "", "GZIP", "ZLIB":
    if sys.argv[1]:
        found = list(tf.data.TFRecordDataset(f"{sys.argv[1]}/r{kind}", kind).as_numpy_iterator())
        print(found == records)
    with tf.io.TFRecordWriter(f"{sys.argv[2]}/r{kind}", kind) as writer:
        for record in records:
            writer.write(record)
            writer.flush()
"""

WITH_PLUGIN = """
import ctypes, glob, sys
import tensorflow as tf

# The original keeps TF_SetStatus from a plugin that was not linked to it.
for library in glob.glob(tf.sysconfig.get_lib() + "/libtensorflow_framework.so*"):
    ctypes.CDLL(library, ctypes.RTLD_GLOBAL)
tf.experimental.register_filesystem_plugin(sys.argv[1])
tf.io.gfile.makedirs("memory://host/a/b")
with tf.io.TFRecordWriter("memory://host/a/records") as writer:
    writer.write(b"record")
tf.io.gfile.copy("memory://host/a/records", "memory://host/a/copy")
print(sorted(tf.io.gfile.listdir("memory://host/a")), tf.io.gfile.stat("memory://host/a/copy").length)
names = tf.data.Dataset.list_files("memory://host/a/c*")
print(list(tf.data.TFRecordDataset(names).as_numpy_iterator()))
weights = tf.Variable(2.5)
path = tf.train.Checkpoint(weights=weights).write("memory://host/a/b/model")
weights.assign(0)
tf.train.Checkpoint(weights=weights).read(path)
print(weights.numpy())
"""


def run_ours(folder, *arguments):
    return subprocess.check_output([sys.executable, "-c", *arguments], cwd=folder, text=True)


def test_records_pass_both_ways(tmp_path):
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    ours.mkdir()
    theirs.mkdir()
    run_ours(tmp_path, RECORDS, "", ours)
    assert run_original("-c", RECORDS, ours, theirs).split() == ["True"] * 3
    assert run_ours(tmp_path, RECORDS, theirs, ours).split() == ["True"] * 3
    assert (ours / "r").read_bytes() == (theirs / "r").read_bytes()


def test_the_example_plugin_works_in_both(tmp_path):
    expected = "['b', 'copy', 'records'] 22\n[b'record']\n2.5\n"
    assert run_ours(tmp_path, WITH_PLUGIN, PLUGIN) == expected
    assert run_original("-c", WITH_PLUGIN, PLUGIN) == expected
