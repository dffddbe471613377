"""Decodes, resizes and batches JPEG files with tf.data, beside the original TensorFlow."""

from __future__ import annotations

import functools
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import peer

import tensorflow as tf

FILES = 32
IMAGES = 192  # In one timed pass.
SIZE = [224, 224]


def photo(seed: int) -> Any:
    """About 500 x 375 pixels, whose detail falls off with frequency as a photograph's does."""
    random = np.random.default_rng(seed)
    rows, columns = random.permutation([375, 500]) + random.integers(-30, 30, 2)
    frequency = np.hypot(np.fft.fftfreq(rows)[:, None], np.fft.rfftfreq(columns)) + 0.004
    planes = np.fft.irfft2(np.fft.rfft2(random.normal(size=[4, rows, columns])) / frequency**1.2)
    planes /= planes.std()
    pixels = 120 + 45 * planes[:1] + 15 * planes[1:]
    return np.clip(pixels, 0, 255).astype(np.uint8).transpose(1, 2, 0)


@functools.cache
def folder() -> tempfile.TemporaryDirectory[str]:
    """Both sides encode the same bytes."""
    made = tempfile.TemporaryDirectory()
    with tf.io.TFRecordWriter(f"{made.name}/records") as records:
        for i in range(FILES):
            file = tf.io.encode_jpeg(photo(i), quality=90).numpy()
            Path(made.name, f"{i}.jpg").write_bytes(file)
            example = tf.train.Example()
            example.features.feature["image"].bytes_list.value.append(file)
            records.write(example.SerializeToString())
    return made


def resized(file: Any) -> Any:
    return tf.image.resize(tf.io.decode_jpeg(file, channels=3), SIZE)


def from_file(path: Any) -> Any:
    return resized(tf.io.read_file(path))


def from_record(record: Any) -> Any:
    features = {"image": tf.io.FixedLenFeature([], tf.string)}
    return resized(tf.io.parse_single_example(record, features)["image"])


def augmented(path: Any) -> Any:
    image = tf.image.random_flip_left_right(tf.io.decode_jpeg(tf.io.read_file(path), channels=3))
    image = tf.image.resize(tf.image.convert_image_dtype(image, tf.float32), [256, 256])
    image = tf.image.random_crop(image, [*SIZE, 3])
    return (image - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]


def names() -> Any:
    return tf.data.Dataset.from_tensor_slices([f"{folder().name}/{i}.jpg" for i in range(FILES)])


def records() -> Any:
    return tf.data.TFRecordDataset(f"{folder().name}/records")


def pipeline(
    source: Callable[[], Any], prepare: Callable[[Any], Any], parallel: bool, images: int = IMAGES
) -> Callable[[], object]:
    calls = tf.data.AUTOTUNE if parallel else None
    dataset = source().repeat(images // FILES).map(prepare, num_parallel_calls=calls).batch(32)
    if parallel:
        dataset = dataset.prefetch(tf.data.AUTOTUNE)

    def run() -> None:
        if sum(batch.shape[0] for batch in dataset) != images:
            sys.exit("The pipeline lost images.")

    return run


WORKLOADS = [
    peer.Workload(
        functools.partial(pipeline, source, prepare, parallel),
        target=1,
        label=f"{label}, {'AUTOTUNE' if parallel else 'plain map'}",
    )
    for label, source, prepare in [
        ("JPEG files", names, from_file),
        ("JPEG records", records, from_record),
        ("JPEG augmented", names, augmented),
    ]
    for parallel in (False, True)
]


def memory(ours: peer.Side, _: peer.Side) -> bool:
    small, large = ([str(Path(__file__).resolve()), "--images", str(n)] for n in (640, 6400))
    return peer.memory_is_flat("JPEG records, memory", ours, small, large)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--images"]:
        pipeline(records, from_record, True, int(sys.argv[2]))()
    else:
        sys.exit(peer.main(WORKLOADS, memory))
