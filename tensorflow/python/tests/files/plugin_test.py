"""Filesystem plugins, as real shared objects."""

import itertools
import sys
from pathlib import Path

import pytest

import tensorflow as tf

pytestmark = pytest.mark.skipif(
    sys.platform == "win32", reason="Plugins are not built for Windows."
)

gfile, errors = tf.io.gfile, tf.errors
register = tf.experimental.register_filesystem_plugin
EXAMPLE = Path(__file__).parents[4] / "examples" / "filesystem_plugin" / "memory_plugin.so"
serial = itertools.count()


@pytest.fixture(scope="module", autouse=True)
def _example():
    register(EXAMPLE)


@pytest.fixture
def changed(monkeypatch):
    """Registers the example with a change, and returns a root under its scheme."""

    def load(change, scheme=None):
        scheme = scheme or f"changed{next(serial)}"
        for name, value in ("FILE", EXAMPLE), ("SCHEME", scheme), ("CHANGE", change):
            monkeypatch.setenv(f"PLUGIN_{name}", str(value))
        register(Path(__file__).with_name("changed_plugin.so"))
        return f"{scheme}://host"

    return load


@pytest.fixture(params=["example", "fewest", "newer"])
def root(request, changed):
    return f"memory://host/{next(serial)}" if request.param == "example" else changed(request.param)


def test_gfile(root, tmp_path):
    gfile.makedirs(f"{root}/a/b c")
    for mode, text in ("w", "one\n"), ("a", "two\n"):
        with gfile.GFile(f"{root}/a/b c/x", mode) as file:
            file.write(text)
    with gfile.GFile(f"{root}/a/./b c/..//b c/x") as file:
        assert (file.seek(-4, 2), list(file), file.size()) == (4, ["two\n"], 8)
    gfile.copy(f"{root}/a/b c/x", tmp_path / "local")
    gfile.copy(tmp_path / "local", f"{root}/a/y")
    gfile.copy(f"{root}/a/y", f"{root}/a/z")
    gfile.rename(f"{root}/a/z", f"{root}/a/y", overwrite=True)
    gfile.rename(f"{root}/a/y", f"{root}/a/./y", overwrite=True)
    assert tf.io.read_file(f"{root}/a/y") == b"one\ntwo\n"
    assert list(gfile.walk(f"{root}/a")) == [
        (f"{root}/a", ["b c"], ["y"]),
        (f"{root}/a/b c", [], ["x"]),
    ]
    assert gfile.glob(f"{root}/*/*/?") == [f"{root}/a/b c/x"]
    with pytest.raises(errors.UnimplementedError, match="another file system"):
        gfile.rename(f"{root}/a/y", tmp_path / "moved")
    with pytest.raises(errors.UnimplementedError, match=r"r\+"):
        gfile.GFile(f"{root}/a/y", "r+")
    gfile.rmtree(f"{root}/a")
    assert not gfile.exists(f"{root}/a")
    with pytest.raises(errors.NotFoundError, match=f"{root}/a/y; no such file"):
        gfile.GFile(f"{root}/a/y")


def test_datasets(root):
    gfile.makedirs(root)
    records = [bytes([i]) * 100_000 for i in range(6)]
    for shard in range(2):
        with tf.io.TFRecordWriter(f"{root}/{shard}.records", "GZIP") as writer:
            for record in records[shard::2]:
                writer.write(record)
    names = tf.data.Dataset.list_files(f"{root}/*.records", shuffle=False)
    dataset = tf.data.TFRecordDataset(names, "GZIP", num_parallel_reads=2).cache(f"{root}/c/c")
    assert list(dataset.as_numpy_iterator()) == records
    gfile.remove(f"{root}/0.records")
    assert list(dataset.as_numpy_iterator()) == records


@pytest.mark.parametrize("folder", ["", "/run [1]/"])
def test_checkpoints_and_graphs(root, folder):
    weights = tf.Variable([1.0])
    checkpoint = tf.train.Checkpoint(weights=weights)
    for _ in range(3):
        weights.assign_add([1.0])
        tf.train.CheckpointManager(checkpoint, root + folder, max_to_keep=1).save()
    names = ["checkpoint", "ckpt-3.data-00000-of-00001", "ckpt-3.index"]
    assert gfile.listdir(root + folder) == names
    weights.assign([0.0])
    checkpoint.restore(tf.train.latest_checkpoint(root + folder)).assert_consumed()
    assert weights.numpy() == [4.0]
    graph = tf.function(lambda: tf.constant(1)).get_concrete_function().graph
    assert b"Const" in tf.io.read_file(tf.io.write_graph(graph, root, "graph.pbtxt")).numpy()


def test_a_plugins_own_operations_replace_the_defaults(changed):
    path = changed("most") + "/dropped/kept"
    calls = gfile.makedirs, gfile.rmtree, gfile.isdir, lambda x: gfile.copy(x, x + "2")
    for call in *calls, lambda x: gfile.GFile(x, "a"):
        with pytest.raises(errors.AbortedError, match=r"; /kept$"):
            call(path)
    with pytest.raises(errors.AbortedError, match=f"; {path}$"):
        gfile.glob(path)


def test_what_an_older_table_lacks_is_named(changed):
    with pytest.raises(errors.UnimplementedError, match="has no get_children"):
        gfile.listdir(changed("older"))


@pytest.mark.parametrize(
    ("change", "scheme", "error", "cause"),
    [
        ("filesystem ABI", "", "FailedPrecondition", "TF_FilesystemOps has ABI 7, but.* ABI 0"),
        ("reading ABI", "", "FailedPrecondition", "TF_RandomAccessFileOps has ABI 7"),
        ("writing ABI", "", "FailedPrecondition", "TF_WritableFileOps has ABI 7"),
        ("no size", "", "FailedPrecondition", "TF_SetFilesystemVersionMetadata"),
        ("no init", "", "FailedPrecondition", "TF_FilesystemOps.init"),
        ("no cleanup", "", "FailedPrecondition", "TF_WritableFileOps.cleanup"),
        ("no table", "", "FailedPrecondition", "TF_RandomAccessFileOps"),
        ("no free", "", "FailedPrecondition", "plugin_memory_free"),
        ("no scheme", "", "FailedPrecondition", "a scheme"),
        ("nothing", "", "FailedPrecondition", "at least one scheme"),
        ("failing init", "", "Unauthenticated", "init failed; no key"),
        ("second scheme", "", "AlreadyExists", "'memory' is already registered"),
        ("", "file", "AlreadyExists", "'file' is already registered"),
        ("", "s3://", "InvalidArgument", "'s3://' is not a scheme"),
    ],
)
def test_a_faulty_plugin_is_refused_whole(changed, change, scheme, error, cause):
    before = gfile.get_registered_schemes()
    with pytest.raises(getattr(errors, f"{error}Error"), match=f"changed_plugin.so .*{cause}"):
        changed(change, scheme)
    assert gfile.get_registered_schemes() == before


def test_other_files_are_refused(tmp_path):
    (library,) = tf.sysconfig.get_link_flags()
    with pytest.raises(errors.NotFoundError, match="exports no C function TF_InitPlugin"):
        register(library)
    with pytest.raises(errors.NotFoundError, match="cannot be loaded"):
        register(__file__)
    with pytest.raises(FileNotFoundError, match="absent"):
        register(tmp_path / "absent")


def test_the_headers_are_installed():
    (flag,) = tf.sysconfig.get_compile_flags()
    headers = Path(flag.removeprefix("-I"), "tensorflow", "c")
    assert (headers / "experimental" / "filesystem" / "filesystem_interface.h").is_file()
    assert "TF_RegisterFilesystemPlugin" in (headers / "c_api.h").read_text()
