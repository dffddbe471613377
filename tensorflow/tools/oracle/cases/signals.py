"""Spectrograms, volumes, boxes and projections."""

import numpy as np

import tensorflow as tf

sg, nn, raw = tf.signal, tf.nn, tf.raw_ops


def operands():
    generator = np.random.default_rng(1)
    corners = generator.uniform(size=(40, 2))
    shapes = {
        "audio": (2, 37),
        "volume": (2, 4, 5, 3, 2),
        "kernel": (2, 3, 2, 2, 3),
        "scores": (40,),
    }
    found = {name: generator.normal(size=shape) for name, shape in shapes.items()}
    found["boxes"] = np.hstack([corners, corners + generator.uniform(-0.1, 0.6, (40, 2))])
    return {name: tf.constant(value, tf.float32) for name, value in found.items()}


def parts(z):
    return tf.math.real(z), tf.math.imag(z)


def spectrum(x):
    return tf.complex(x, x[:, ::-1] / 2)


def projected(images, interpolation, fill_mode):
    return raw.ImageProjectiveTransformV3(
        images=images,
        transforms=[[1.7, -0.83, -4.2, 0.61, 2.3, -7.1, 0.01, -0.02]],
        output_shape=[9, 8],
        fill_value=3.0,
        interpolation=interpolation,
        fill_mode=fill_mode,
    )


def padded_choice(boxes, scores):
    limits = {"max_output_size": 30, "iou_threshold": 0.1, "score_threshold": 0.0}
    return raw.NonMaxSuppressionV4(
        boxes=boxes, scores=scores, pad_to_max_output_size=True, **limits
    )


def combined(boxes, scores, kinds, **options):
    boxes = tf.reshape(boxes, [2, 10, 2, 4])[:, :, :kinds]
    scores = tf.reshape(scores, [2, 10, 2])
    return tf.image.combined_non_max_suppression(boxes, scores, 4, 9, 0.2, -0.5, **options)


GRADIENTS = [
    *(
        f"parts(sg.{op}(spectrum(audio[:, :{n}])))"
        for op in ("fft", "ifft")
        for n in (1, 6, 16, 37)
    ),
    *(f"parts(sg.rfft(audio, {n}))" for n in (None, [50])),
    *(f"sg.irfft(spectrum(audio), {n})" for n in (None, [73])),
    *(
        f"nn.conv3d(volume, kernel, [1, {s}, 1], '{p}')"
        for s in ("1, 1, 1", "2, 3, 1")
        for p in ("SAME", "VALID")
    ),
    *(
        f"nn.{op}_pool3d(volume, [3, 2, 2], [2, 1, 2], '{p}')"
        for op in ("max", "avg")
        for p in ("SAME", "VALID")
    ),
    *"""parts(sg.stft(audio, 10, 4))
sg.frame(audio, 5, 3, pad_end=True, pad_value=2)
sg.frame(audio, 1, 1, axis=0)
nn.conv3d_transpose(volume[..., :1], kernel[..., :1], [2, 8, 9, 6, 2], 2)""".splitlines(),
]

VALUES = [
    *(
        f"projected(volume[0], '{x}', '{y}')"
        for x in ("NEAREST", "BILINEAR")
        for y in ("CONSTANT", "NEAREST", "REFLECT", "WRAP")
    ),
    *(
        f"sg.{kind}_window({n}, {periodic})"
        for kind in ("hann", "hamming")
        for n in (1, 4, 5)
        for periodic in (True, False)
    ),
    *"""sg.rfft(d)
sg.rfft(audio, [8])
sg.irfft(sg.rfft(d), [3])
sg.irfft(spectrum(audio), [9])
sg.irfft(spectrum(audio), [100])
sg.rfft(empty)
sg.rfft(i)
sg.fft(tf.constant(1j))
raw.RFFT(input=f, fft_length=[4])
sg.stft(audio, 8, 8, 12, None, True)
sg.stft(audio, 64, 8)
sg.linear_to_mel_weight_matrix(dtype=tf.float64)
sg.linear_to_mel_weight_matrix(5, 9, 100, 0, 80)
nn.convolution(volume, kernel, padding='SAME', dilations=2)
nn.conv3d(volume[:0], kernel, [1] * 5, 'SAME')
nn.conv3d(volume, kernel, [1] * 5, 'FULL')
nn.max_pool(volume, 2, 2, 'SAME')
nn.pool(volume, [1, 2, 3], 'AVG')
tf.image.non_max_suppression(boxes, scores, 99, 0.1)
tf.image.non_max_suppression(boxes, tf.round(scores), 12, 0.3, -1.0)
tf.image.non_max_suppression(boxes[:0], scores[:0], 3)
tf.image.non_max_suppression(boxes, scores, 3, 1.5)
tf.image.non_max_suppression(boxes, scores[1:], 3)
tf.image.non_max_suppression_with_scores(boxes, abs(scores), 30, 0.3, 0.2, 0.1)
tf.image.non_max_suppression_with_scores(boxes, scores, 30, 0.2)
raw.NonMaxSuppressionV2(boxes=boxes, scores=scores, max_output_size=5, iou_threshold=0.0)
padded_choice(boxes, scores)
combined(boxes, scores, 1)
combined(boxes, scores, 2, pad_per_class=True, clip_boxes=False)
projected(tf.cast(abs(volume[0]) * 50, tf.uint8), 'NEAREST', 'REFLECT')
raw.PreventGradient(input=f)""".splitlines(),
]

TOLERANCES = {"audio": 5, "kernel": 5}
