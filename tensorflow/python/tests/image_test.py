import threading

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tensorflow as tf

Y, X, K = np.ogrid[:24, :30, :3]
SMOOTH = (20 + 3 * Y + 2 * X + 30 * K).astype(np.uint8)
SIDES = st.integers(1, 9)


@settings(max_examples=15)
@given(SIDES, SIDES, st.integers(1, 4), st.sampled_from([np.uint8, np.uint16]))
def test_png_loses_nothing(rows, columns, channels, dtype):
    image = np.random.default_rng(0).integers(0, 1 << 16, [rows, columns, channels]).astype(dtype)
    np.testing.assert_array_equal(tf.io.decode_png(tf.io.encode_png(image), dtype=dtype), image)


def test_jpeg_loses_little():
    file = tf.io.encode_jpeg(SMOOTH)
    image = tf.io.decode_jpeg(file).numpy()
    np.testing.assert_allclose(image.astype(int), SMOOTH, atol=4)
    assert tf.io.extract_jpeg_shape(file).numpy().tolist() == [24, 30, 3]
    assert tf.io.decode_jpeg(file, channels=1, ratio=4).shape == [6, 8, 1]
    part = tf.io.decode_and_crop_jpeg(file, [3, 18, 7, 9]).numpy()
    np.testing.assert_allclose(part.astype(int), image[3:10, 18:27], atol=2)


def test_a_truncated_jpeg_is_recovered_only_on_request(capfd):
    whole = tf.io.encode_jpeg(np.tile(SMOOTH, [4, 1, 1]), chroma_downsampling=False).numpy()
    file = whole[:-300]
    with pytest.raises(tf.errors.InvalidArgumentError, match="truncated"):
        tf.io.decode_jpeg(file)
    for options, filler in (
        ({"try_recover_truncated": True}, 128),
        ({"acceptable_fraction": 0.1}, 0),
    ):
        image = tf.io.decode_jpeg(file, **options).numpy()
        np.testing.assert_array_equal(image[:16], tf.io.decode_jpeg(whole)[:16])
        assert np.all(image[-1] == filler)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("start", "words"),
    [(b"GIF89a", "GIF"), (b"BM", "BMP"), (b"RIFF\0\0\0\0WEBP", "WebP"), (b"<svg", "neither")],
)
def test_other_formats_are_refused_by_name(start, words):
    with pytest.raises(tf.errors.InvalidArgumentError, match=words):
        tf.io.decode_image(start + bytes(50))


@settings(max_examples=15)
@given(SIDES, SIDES, SIDES, SIDES, SIDES)
def test_bilinear_resizing_interpolates(rows, columns, channels, new_rows, new_columns):
    images = np.random.default_rng(0).integers(0, 256, [2, rows, columns, channels], np.uint8)
    expected = images
    for axis, old, new in (1, rows, new_rows), (2, columns, new_columns):
        places = (np.arange(new) + 0.5) * old / new - 0.5
        weights = np.array([np.interp(places, np.arange(old), unit) for unit in np.eye(old)])
        expected = np.moveaxis(np.tensordot(expected, weights, (axis, 0)), -1, axis)
    np.testing.assert_allclose(
        tf.image.resize(images, [new_rows, new_columns]), expected, atol=1e-3
    )


def test_white_stays_white_when_the_result_is_cast_back():
    white = tf.fill([37, 41, 3], tf.constant(255, tf.uint8))
    assert np.all(tf.cast(tf.image.resize(white, [22, 59]), tf.uint8).numpy() == 255)


def test_a_size_beyond_memory_is_refused():
    with pytest.raises((tf.errors.ResourceExhaustedError, tf.errors.InvalidArgumentError)):
        tf.image.resize(SMOOTH, [2**29, 2**29], "lanczos3")


def test_a_pipeline_takes_files_of_any_size_and_skips_bad_ones():
    def prepare(file):
        image = tf.io.decode_image(file, 3, expand_animations=False)
        return tf.image.flip_left_right(tf.image.resize_with_pad(image, 12, 15))

    files = [tf.io.encode_png(SMOOTH), tf.constant("junk"), tf.io.encode_jpeg(SMOOTH[:9])]
    dataset = tf.data.Dataset.from_tensor_slices(files).map(prepare, 2).ignore_errors().batch(2)
    assert dataset.element_spec == tf.TensorSpec([None, 12, 15, 3])
    (batch,) = dataset
    halved = SMOOTH.reshape(12, 2, 15, 2, 3).mean((1, 3))
    np.testing.assert_array_equal(batch[0], halved[:, ::-1])
    assert np.flatnonzero(batch[1, :, 0, 0]).tolist() == [3, 4, 5, 6]


@pytest.mark.parametrize("form", ["plain", "synchronous", "with a variable"])
def test_a_plain_map_decodes_on_other_threads_unless_that_could_show(form):
    readers, offset = set(), tf.Variable(0, dtype=tf.uint8)

    def files():
        readers.add(threading.get_ident())
        yield from (tf.io.encode_png(SMOOTH + i) for i in range(9))

    def decode(file):
        return tf.io.decode_png(file)[0, 0, 0] + (offset if form == "with a variable" else 0)

    dataset = tf.data.Dataset.from_generator(files, output_signature=tf.TensorSpec([], tf.string))
    assert [*map(int, dataset.map(decode, synchronous=form == "synchronous"))] == [*range(20, 29)]
    assert (readers == {threading.get_ident()}) == (form != "plain")


def test_the_old_resize_is_not_taken_for_the_new_one():
    row = [[[0.0], [8.0]]]
    assert tf.compat.v1.image.resize(row, [1, 4]).numpy().ravel().tolist() == [0, 4, 8, 8]
    assert tf.image.resize(row, [1, 4]).numpy().ravel().tolist() == [0, 2, 6, 8]
    assert tf.compat.v1.image.decode_png is tf.image.decode_png
