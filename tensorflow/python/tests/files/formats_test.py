"""The readers and parsers on every kind of damage, and beside independent implementations."""

import contextlib
import csv
import fnmatch
import io
import itertools
import re
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from google.protobuf.message import DecodeError
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import tensorflow as tf
from tensorflow.python import commands

seeded = settings(
    derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
records_of = st.lists(st.binary(max_size=40), min_size=1, max_size=4)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("formats") / "a file"


def written(path, records, options=None):
    with tf.io.TFRecordWriter(path, options) as writer:
        for record in records:
            writer.write(record)
    return path.read_bytes()


def read(dataset):
    """The records, and the offset that the error after them names."""
    records, iterator = [], dataset.as_numpy_iterator()
    try:
        records.extend(iterator)
    except tf.errors.DataLossError as error:
        assert list(iterator) == []
        return records, int(re.search(r"/a file at offset (\d+)", error.message)[1])
    return records, None


def flipped(data, i, bits):
    return data[:i] + bytes([data[i] ^ bits]) + data[i + 1 :]


@settings(seeded, max_examples=8)
@given(records_of, st.sampled_from([1, 7, None]), st.integers(1, 255))
def test_every_cut_and_every_wrong_byte_is_found_at_its_record(path, records, buffer_size, bits):
    whole, dataset = written(path, records), tf.data.TFRecordDataset(path, None, buffer_size)
    assert read(dataset) == (records, None)
    starts = [0, *itertools.accumulate(len(record) + 16 for record in records)]
    for count, (start, end) in enumerate(itertools.pairwise(starts)):
        for i in range(start, end):
            path.write_bytes(whole[:i])
            assert read(dataset) == (records[:count], None if i == start else start)
            path.write_bytes(flipped(whole, i, bits))
            assert read(dataset) == (records[:count], start)


@pytest.mark.parametrize("compression", ["GZIP", "ZLIB"])
@settings(seeded, max_examples=4)
@given(records_of, st.sampled_from([1, 7, None]), st.integers(1, 255))
def test_damaged_compressed_data_never_passes_for_whole(path, compression, records, size, bits):
    whole = written(path, records, compression)
    dataset = tf.data.TFRecordDataset(path, compression, size)
    assert read(dataset) == (records, None)
    for i in range(1, len(whole)):
        for is_cut in True, False:
            path.write_bytes(whole[:i] if is_cut else flipped(whole, i, bits))
            found, offset = read(dataset)
            assert found == records[: len(found)]
            # Some bytes, such as the time in the header, say nothing of the data.
            assert offset is not None or (found == records and not is_cut)


@pytest.mark.parametrize("length", [2**31 - 1, 2**31, 2**63, 2**64 - 1])
def test_a_huge_length_takes_no_memory(path, length):
    def peak_kilobytes():
        return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])

    header = struct.pack("<Q", length)
    with path.open("wb") as file:
        file.write(header + struct.pack("<I", commands.masked_crc32c(header)))
        file.truncate(2**30)
    before = peak_kilobytes()
    assert read(tf.data.TFRecordDataset(path)) == ([], 0)
    assert peak_kilobytes() - before < 50_000


def test_what_is_past_a_limit_is_refused(path):
    header = struct.pack("<Q", 2**31)
    header += struct.pack("<I", commands.masked_crc32c(header))
    path.write_bytes(zlib.compress(header + bytes(1000)))
    with pytest.raises(tf.errors.DataLossError, match=r"offset 0 .*limit of 2 GiB"):
        list(tf.data.TFRecordDataset(path, "ZLIB"))
    with pytest.raises(tf.errors.InvalidArgumentError, match="less than 2 GiB"):
        list(tf.data.FixedLengthRecordDataset(path, 2**31))
    with path.open("wb") as file:
        file.write(b"a\n")
        file.truncate(2**33)
    assert read(tf.data.TextLineDataset(path)) == ([b"a"], 2)


def test_a_record_larger_than_any_buffer(path):
    records = [np.random.default_rng(0).bytes(1000) * 17_000, b"next"]
    for compression in None, "ZLIB":
        written(path, records, compression)
        assert read(tf.data.TFRecordDataset(path, compression)) == (records, None)


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, bodies):
    return bodies.map(lambda body: varint(number << 3 | 2) + varint(len(body)) + body)


def message(*fields, least=0):
    return st.lists(st.one_of(*fields), min_size=least, max_size=3).map(b"".join)


# Encodings that no serializer writes, but any parser must take: repeated, unpacked and unknown.
unknown = st.sampled_from([b"\x28\x81\0", b"\x22\1x", b"\x29" + bytes(8), b"\x2b\x08\1\x2c"])
ints = st.integers(0, 2**64 - 1).map(varint)
floats = st.floats(width=32, allow_nan=False).map(struct.Struct("<f").pack)
loose = unknown, ints.map(b"\x08".__add__), floats.map(b"\x0d".__add__)
feature = message(
    field(1, message(field(1, st.binary(max_size=3)), *loose)),
    field(2, message(field(1, message(floats)), *loose)),
    field(3, message(field(1, message(ints)), *loose)),
    unknown,
    least=1,
)
key = field(1, st.sampled_from([b"a", b"a", b"ab", b""]))
entry = message(key, field(2, feature)) | st.tuples(key, field(2, feature)).map(b"".join)
examples = message(
    field(1, message(field(1, entry), field(1, entry), unknown, least=1)), unknown, least=1
)
KINDS = {"bytes_list": tf.string, "float_list": tf.float32, "int64_list": tf.int64}


def parse(data, name, spec):
    return tf.io.parse_example([data, data], {name: spec})[name]


def check_against_protobuf(data, expected):
    for name, found in expected.features.feature.items():
        kind = found.WhichOneof("kind")
        values = list(getattr(found, kind).value) if kind else []
        for dtype in KINDS.values():
            if kind and dtype is not KINDS[kind]:
                with pytest.raises(tf.errors.InvalidArgumentError, match="types don't match"):
                    parse(data, name, tf.io.VarLenFeature(dtype))
                continue
            results = [parse(data, name, tf.io.VarLenFeature(dtype)).values]
            if kind:
                results.append(parse(data, name, tf.io.FixedLenFeature([len(values)], dtype)))
            for result in results:
                np.testing.assert_equal(result.numpy().ravel().tolist(), values * 2)


@settings(seeded, max_examples=150)
@given(examples)
def test_examples_parse_as_in_protobuf(data):
    expected = tf.train.Example.FromString(data)
    check_against_protobuf(data, expected)
    for name in {"a", "ab", ""} - {*expected.features.feature}:
        assert parse(data, name, tf.io.FixedLenFeature([], tf.int64, 5)).numpy().tolist() == [5, 5]


def test_damaged_examples_parse_as_in_protobuf_or_are_refused():
    lists = {"bytes_list": [b"xy", b""], "float_list": [1.5, 2], "int64_list": [1, -1, 300]}
    features = {kind[0]: {kind: {"value": values}} for kind, values in lists.items()}
    whole = tf.train.Example(features={"feature": features}).SerializeToString(deterministic=True)
    for size in range(1, len(whole)):
        with pytest.raises(tf.errors.InvalidArgumentError, match=r"not a tf\.train\.Example"):
            parse(whole[:size], "f", tf.io.VarLenFeature(tf.float32))
    specs = {kind[0]: tf.io.VarLenFeature(dtype) for kind, dtype in KINDS.items()}
    compared = 0
    for i, bit in itertools.product(range(len(whole)), range(8)):
        data = flipped(whole, i, 1 << bit)
        try:
            expected = tf.train.Example.FromString(data)
        except DecodeError:
            with contextlib.suppress(tf.errors.InvalidArgumentError):
                tf.io.parse_example([data], specs)
        else:
            check_against_protobuf(data, expected)
            compared += 1
    assert compared > 100


def test_deep_nesting_is_refused():
    with pytest.raises(tf.errors.InvalidArgumentError):
        parse(b"\x2b" * 1_000_000, "a", tf.io.VarLenFeature(tf.int64))


def test_a_large_batch_is_parsed_in_order():
    def example(i):
        lists = {
            "n": {"int64_list": {"value": [i] * (i % 3)}},
            "pad": {"bytes_list": {"value": [bytes(9000)]}},
        }
        return tf.train.Example(features={"feature": lists}).SerializeToString()

    spec = tf.io.FixedLenSequenceFeature([], tf.int64, allow_missing=True)
    parsed = tf.io.parse_example(list(map(example, range(200))), {"n": spec})["n"]
    assert parsed.numpy().sum(1).tolist() == [i * (i % 3) for i in range(200)]


@seeded
@given(st.lists(st.text(',"\n aé', max_size=4), min_size=1, max_size=4))
def test_csv_is_read_as_python_writes_it(fields):
    csv.writer(line := io.StringIO()).writerow(fields)
    columns = tf.io.decode_csv(line.getvalue().removesuffix("\r\n"), [""] * len(fields))
    assert [column.numpy().decode() for column in columns] == fields


@seeded
@given(st.floats(allow_nan=False), st.integers(0, 20))
def test_numbers_are_read_and_written_as_in_python(number, precision):
    assert tf.strings.to_number(repr(number), tf.float64) == number
    tensor = tf.constant(number, tf.float64)
    for kind, options in ("f", {}), ("e", {"scientific": True}), ("g", {"shortest": True}):
        assert tf.as_string(tensor, precision, **options) == f"{number:.{precision}{kind}}"


@settings(seeded, max_examples=200)
@given(st.lists(st.sampled_from([*"aé**?]", "[a-c]", "[!a]", "[]é]"]), min_size=1, max_size=5))
def test_patterns_match_as_in_fnmatch(path, parts):
    folder, pattern = path.with_name("names"), "".join(parts)
    names = sorted("".join(x) for n in (1, 2, 3) for x in itertools.product("abé]", repeat=n))
    if not folder.exists():
        for name in names:
            tf.io.write_file(folder / name, "")
    found = [Path(match).name for match in tf.io.gfile.glob(folder / pattern)]
    assert found == fnmatch.filter(names, pattern)
