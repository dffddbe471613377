"""gfile and the file datasets, where the comparison with TensorFlow does not reach."""

import gc
import gzip
import io
import os
import pickle
import shutil
import threading
from pathlib import Path

import numpy as np
import pytest

import tensorflow as tf

gfile, Dataset = tf.io.gfile, tf.data.Dataset
STORED = Path(__file__).parent / "stored"


def items(dataset):
    return list(dataset.as_numpy_iterator())


def test_a_gfile_serves_libraries_that_want_a_file(tmp_path):
    array, path = np.arange(200_000), tmp_path / os.fsdecode(b"a \xff file")
    with gfile.GFile(path, "wb") as file:
        pickle.dump(array, file)
        np.save(file, array)
    assert file.closed
    assert isinstance(file, io.IOBase)
    with gfile.GFile(path, "rb") as file:
        assert (pickle.load(file) == array).all()
        assert (np.load(file) == array).all()
    assert gfile.listdir(tmp_path) == [path.name]


def test_the_modes_that_update(tmp_path):
    path = tmp_path / "file"
    with gfile.GFile(path, "x") as file:
        file.writelines(["one\r\n", "two\n"])
    with pytest.raises(tf.errors.AlreadyExistsError, match="file"):
        gfile.GFile(path, "x")
    with gfile.GFile(path, "r+b") as file:
        assert file.read(1) == b"o"
        file.write(b"NE")
        file.truncate(6)
    with gfile.GFile(path, "a+") as file:
        file.seek(0)
        file.write("!")
        file.seek(0)
        assert list(file) == ["oNE\r\n", "t!"]


def test_an_open_file_outlives_its_name(tmp_path):
    (tmp_path / "file").write_bytes(b"data")
    with gfile.GFile(tmp_path / "file", "rb") as file:
        gfile.remove(tmp_path / "file")
        assert file.read() == b"data"


def test_files_that_are_dropped_are_finished(tmp_path):
    cycle = [gfile.GFile(tmp_path / "text", "w")]
    cycle.append(cycle)
    cycle[0].write("kept")
    del cycle
    gc.collect()
    tf.io.TFRecordWriter(tmp_path / "records", "GZIP").write(b"kept")
    assert (tmp_path / "text").read_text() == "kept"
    assert items(tf.data.TFRecordDataset(tmp_path / "records", "GZIP")) == [b"kept"]


@pytest.mark.parametrize("writer", [lambda path: gfile.GFile(path, "w"), tf.io.TFRecordWriter])
def test_a_full_disk_is_reported(writer):
    with pytest.raises(tf.errors.ResourceExhaustedError, match="full"), writer("/dev/full") as file:
        file.write("x")


def test_a_pipe_can_be_read(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    for read in tf.io.read_file, lambda path: items(tf.data.TextLineDataset(path))[0]:
        writer = threading.Thread(target=pipe.write_bytes, args=[b"x" * 100_000])
        writer.start()
        assert read(pipe) == b"x" * 100_000
        writer.join()


def test_nothing_is_lost_through_links(tmp_path):
    kept = tmp_path / "kept" / "file"
    tf.io.write_file(f"file://{kept}", "data")
    kept.chmod(0o600)
    (tmp_path / "tree").mkdir()
    for link in "tree/link", "link":
        (tmp_path / link).symlink_to(kept.parent)
    gfile.copy(kept, tmp_path / "link" / "file", overwrite=True)
    gfile.copy(kept, tmp_path / "copy")
    gfile.rmtree(tmp_path / "tree")
    gfile.rmtree(f"{tmp_path}/link/")
    assert (kept.read_text(), gfile.listdir(tmp_path)) == ("data", ["copy", "kept"])
    assert (tmp_path / "copy").stat().st_mode & 0o777 == 0o600


def test_bad_paths_and_options_are_named(tmp_path):
    with pytest.raises(tf.errors.InvalidArgumentError, match="zero byte"):
        tf.io.write_file(f"{tmp_path}/a\0b", "")
    with pytest.raises(tf.errors.UnimplementedError, match=r"'s3'.*plugin") as caught:
        gfile.GFile("s3://user:secret@bucket/x")
    assert "secret" not in str(caught.value)
    with pytest.raises(ValueError, match="'gzip'"):
        tf.data.TFRecordDataset("x", "gzip")
    with pytest.raises(tf.errors.InvalidArgumentError, match="compression_level=12"):
        tf.io.TFRecordWriter(tmp_path / "x", tf.io.TFRecordOptions("GZIP", compression_level=12))
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"No files matched.*nothing\*"):
        Dataset.list_files(tmp_path / "nothing*")
    assert not gfile.listdir(tmp_path)


def test_what_is_left_out_is_refused_by_name():
    sparse = Dataset.from_tensors(tf.SparseTensor([[0]], [1], [2]))
    for call, name in [
        (sparse.unbatch, "SparseTensor"),
        (lambda: sparse.padded_batch(2), "SparseTensor"),
    ]:
        with pytest.raises(NotImplementedError, match=name):
            call()


@pytest.mark.parametrize("buffer_size", [1, 2, None])
def test_text_as_editors_save_it(tmp_path, buffer_size):
    text = b"\xef\xbb\xbfa\r\n\r\nb\r\n"
    (tmp_path / "plain").write_bytes(text)
    (tmp_path / "joined").write_bytes(gzip.compress(text[:5]) + gzip.compress(text[5:]))
    for name, compression in ("plain", None), ("joined", "GZIP"):
        lines = tf.data.TextLineDataset(tmp_path / name, compression, buffer_size)
        assert items(lines) == [b"a", b"", b"b"]


def test_ignore_errors_passes_over_missing_and_damaged_files(tmp_path):
    (tmp_path / "junk").write_bytes(b"junk" * 9)
    with tf.io.TFRecordWriter(tmp_path / "good") as writer:
        writer.write("a")
    names = [tmp_path / name for name in ("absent", "junk", ".", "good")]
    for reads in None, 2:
        assert items(tf.data.TFRecordDataset(names, None, None, reads).ignore_errors()) == [b"a"]


def cached(folder, start=0):
    return Dataset.range(start, start + 3).map(lambda x: (x, tf.as_string([x]))).cache(folder / "c")


def numbers(dataset):
    return [(int(x), text.tolist()) for x, text in items(dataset)]


FIRST = [(0, [b"0"]), (1, [b"1"]), (2, [b"2"])]


def test_only_a_whole_pass_is_cached(tmp_path):
    unfinished = iter(cached(tmp_path, 10))
    next(unfinished)
    assert numbers(cached(tmp_path, 20).take(2))[0] == (20, [b"20"])
    assert numbers(cached(tmp_path)) == numbers(cached(tmp_path, 30)) == FIRST
    del unfinished
    failing = Dataset.range(3).map(lambda x: 2 // x).cache(tmp_path / "failing")
    assert items(failing.ignore_errors()) == [2, 1]
    assert gfile.listdir(tmp_path) == ["c.cache"]
    with pytest.raises(tf.errors.FailedPreconditionError, match=r"c\.cache holds.*delete it"):
        items(Dataset.range(3).cache(tmp_path / "c"))


def test_a_stored_cache_of_version_1(tmp_path):
    shutil.copy(STORED / "data-v1.cache", path := tmp_path / "c.cache")
    dataset, whole = cached(tmp_path, 10), path.read_bytes()
    assert numbers(dataset) == FIRST
    for size in range(len(whole)):
        path.write_bytes(whole[:size])
        with pytest.raises(tf.errors.DataLossError, match=r"delete it.*c\.cache at offset"):
            items(dataset)
    with tf.io.TFRecordWriter(path) as writer:
        writer.write("tf.data cache, version 2")
    with pytest.raises(tf.errors.FailedPreconditionError, match="version 1"):
        items(dataset)


def test_a_function_reads_what_it_has_written(tmp_path):
    """The oracle cannot show this: there the two ops race."""

    @tf.function
    def round_trip(text):
        tf.io.write_file(str(tmp_path / "x"), text)
        return tf.io.read_file(str(tmp_path / "x"))

    assert [round_trip(tf.constant(text)).numpy() for text in "ab"] == [b"a", b"b"]
