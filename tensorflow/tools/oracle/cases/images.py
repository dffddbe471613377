"""tf.image, but for files."""

import itertools

import numpy as np

import tensorflow as tf


def operands():
    random = np.random.default_rng(9)
    return {
        "one": tf.constant(random.random([5, 7, 3]), tf.float32),
        "many": tf.constant(random.random([3, 6, 4, 2]), tf.float32),
        "thick": tf.constant(random.random([1, 3, 4, 9]), tf.float32),
        "dot": tf.constant(random.random([1, 1, 1, 1]), tf.float32),
        "wide": tf.constant(random.random([2, 4, 5, 1])),
        "photo": tf.constant(random.integers(0, 256, [23, 31, 3]), tf.uint8),
        "boxes": tf.constant(
            [[0.1, 0.15, 0.85, 0.95], [0.9, 1.3, -0.25, 0.2], [0.3, 0.1, 0.3, 0.5]]
        ),
        "two": tf.constant(2),
    }


def seeded(compute):
    tf.random.set_seed(4)
    results = [compute() for _ in range(6)]
    tf.random.set_seed(None)
    return results


def static_shape(compute, *shape):
    spec = tf.TensorSpec(shape or None, tf.uint8)
    return tf.function(compute).get_concrete_function(spec).structured_outputs.shape


def mapped(compute, image):
    """On images of two sizes, of which the function knows neither."""
    crops = tf.data.Dataset.range(3, 5).map(lambda i: image[i:, : -2 * i])
    return list(crops.map(compute))


METHODS = [
    "bilinear",
    "nearest",
    "bicubic",
    "area",
    "lanczos3",
    "lanczos5",
    "gaussian",
    "mitchellcubic",
]
KERNELS = [
    "lanczos1",
    "lanczos3",
    "lanczos5",
    "gaussian",
    "box",
    "triangle",
    "keyscubic",
    "mitchellcubic",
]
TYPES = [
    "uint8",
    "int8",
    "uint16",
    "int16",
    "int32",
    "int64",
    "float16",
    "bfloat16",
    "float32",
    "float64",
]
ALIGNMENTS = ["", "align_corners=True", "half_pixel_centers=True"]
SEEDS = [[1, 2], [3, 4], [5, 6], [7, 8]]
# Each takes one image or a batch, as X.
RESIZES = [
    "resize(X, [4, 9])",
    "resize(X, [8, 9], preserve_aspect_ratio=True)",
    "resize(X, [two, 3], 'nearest')",
    "resize_with_pad(X, 9, 4)",
    "resize_with_pad(X, 4, 11, 'bicubic', True)",
]
CALLS = [
    *RESIZES,
    "resize_with_crop_or_pad(X, 8, 3)",
    "resize_with_crop_or_pad(X, two, 10)",
    "central_crop(X, 0.5)",
    "central_crop(X, 1.0)",
    "crop_to_bounding_box(X, 1, 0, 3, 2)",
    "crop_to_bounding_box(X, two, 1, two, 3)",
    "pad_to_bounding_box(X, 1, two, 25, 33)",
    "flip_left_right(X)",
    "flip_up_down(X)",
    "transpose(X)",
    *(f"rot90(X, {k})" for k in [-1, 0, 1, 2, "two + 3"]),
    "per_image_standardization(X)",
    "adjust_brightness(X, 0.3)",
    *(f"stateless_random_flip_left_right(X, {seed})" for seed in SEEDS),
    "stateless_random_flip_up_down(X, [5, 6])",
    "stateless_random_brightness(X, 0.4, [1, 2])",
]
CONTRAST = ["adjust_contrast(X, 1.7)", "stateless_random_contrast(X, 0.2, 2.0, [1, 2])"]


def on(images, calls):
    return [f"tf.image.{call.replace('X', image)}" for image in images for call in calls]


GRADIENTS = [
    *on(["one", "many"], CALLS[len(RESIZES) :]),
    *on(["one", "many"], ["adjust_contrast(X, row[1])"]),
    "tf.image.rgb_to_grayscale(one)",
    "tf.image.grayscale_to_rgb(wide)",
    "tf.image.stateless_random_crop(one, [2, 3, 3], [1, 2])",
]

# Neither side differentiates the gradient ops of resampling. The original may say zero.
FIRST_GRADIENTS = [
    *on(["one", "many"], RESIZES),
    *(
        f"tf.image.resize(many, {size}, '{method}', antialias={antialias})"
        for method, size, antialias in itertools.product(METHODS, [[4, 9], [13, 2]], [False, True])
        if method != "area"
    ),
    *(
        f"tf.raw_ops.Resize{op}(images={images}, size={size}, {alignment})"
        for op in ["Bilinear", "NearestNeighbor", "Bicubic"]
        for images, size in [("many", [9, 3]), ("wide", [1, 8]), ("thick", [5, 5]), ("dot", [2, 3])]
        for alignment in ALIGNMENTS
    ),
    *(
        f"tf.raw_ops.ScaleAndTranslate(images=many, size=[5, 6], scale=[0.7, 1.6], "
        f"translation=[1.2, -0.9], kernel_type='{kernel}')"
        for kernel in KERNELS
    ),
    *(
        f"tf.image.crop_and_resize(many, boxes, [2, 0, 2], {size}, '{method}', 0.5)"
        for size in [[3, 4], [1, 1]]
        for method in ["bilinear", "nearest"]
    ),
]

VALUES = [
    *on(["photo"], CALLS),
    *on(["one", "many", "photo", "wide", "f"], CONTRAST),
    *on(["f", "many[None]"], ["resize(X, [2, 2])", "flip_up_down(X)", "central_crop(X, 0.5)"]),
    *(
        f"tf.image.resize({image}, {size}, '{method}')"
        for method in METHODS
        for image, size in [
            ("photo", [7, 40]),
            ("one", [5, 7]),
            ("thick", [2, 7]),
            ("many[:0]", [2, 2]),
        ]
    ),
    *(
        f"tf.image.resize(tf.cast(many * 99, tf.{dtype}), [3, 5], '{method}')"
        for dtype in TYPES
        for method in METHODS[:2]
    ),
    "tf.cast(tf.image.resize(photo, [40, 17]) * 65536, tf.int32)",  # To the last bits.
    "tf.image.resize(photo, [1, 1], preserve_aspect_ratio=True)",
    "tf.image.resize(photo[:2], [3, 3], preserve_aspect_ratio=True)",
    *(f"tf.image.resize(one, {size})" for size in [[0, 2], [2], [2.5, 2.0], "[2, 2], 'cubic'"]),
    "tf.image.resize(one[:0], [2, 2])",
    "tf.raw_ops.ResizeArea(images=many, size=[4, 7], align_corners=True)",
    "tf.raw_ops.ResizeBilinear(images=many, size=[2, 2], align_corners=True, half_pixel_centers=True)",
    *(
        f"tf.raw_ops.ScaleAndTranslate(images=many, size=[2, 2], translation=[0, 0], {rest})"
        for rest in ["scale=[0, 1]", "scale=[1, 1], kernel_type='sinc'"]
    ),
    *(
        f"tf.image.crop_and_resize({arguments})"
        for arguments in [
            "photo[None], boxes, [0, 0, 0], [4, 2]",
            "many, boxes[:0], tf.zeros([0], tf.int32), [2, 2]",
            "many, boxes, [0, 1, 3], [2, 2]",
            "many, boxes, [0, 1], [2, 2]",
            "many, boxes, [0, 1, 2], [0, 2]",
            "many, boxes * np.nan, [0, 1, 2], [2, 2]",
            "many, boxes, [0, 1, 2], [2, 2], 'area'",
        ]
    ),
    *(
        f"tf.image.{function}(one, {box})"
        for function in ["crop_to_bounding_box", "pad_to_bounding_box"]
        for box in ["-1, 0, 5, 7", "1, 0, 5, 7", "0, 0, 0, 7", "0, 0, 5, 7", "0, two, 5, 7"]
    ),
    *(
        f"tf.image.central_crop(photo, {x})"
        for x in [0, 0.01, 0.33, 0.875, 1.1, "tf.constant(0.6)"]
    ),
    "tf.image.resize_with_crop_or_pad(one, 0, 2)",
    "tf.image.resize_with_pad(one, 3, -1)",
    *(f"tf.image.stateless_random_crop(photo, [4, 5, 3], {seed})" for seed in SEEDS),
    "tf.image.stateless_random_crop(one, [6, 2, 3], [1, 2])",
    *(
        f"tf.image.convert_image_dtype(tf.image.convert_image_dtype(one, tf.{a}), tf.{b}, {saturate})"
        for a, b in itertools.product(["uint8", "int16", "uint16", "int32", "float64"], repeat=2)
        for saturate in [False, True]
    ),
    "tf.image.convert_image_dtype(f, tf.uint8, saturate=True)",
    "tf.image.convert_image_dtype(photo, tf.float16)",
    "tf.image.convert_image_dtype(photo, tf.bool)",
    *(f"tf.image.rgb_to_grayscale({x})" for x in ["photo", "row", "f", "many", "one[None]"]),
    *(f"tf.image.grayscale_to_rgb({x})" for x in ["photo[..., :1]", "one", "row", "f[:, :1]"]),
    "tf.image.per_image_standardization(tf.ones([2, 2, 1]))",
    # Short rows have paths of their own in copies and broadcasts.
    *(f"tf.cast(photo, tf.float32)[..., :{n}] - row[:{n}]" for n in [2, 3]),
    "tf.reverse(tf.concat([photo, photo[..., :1]], 2), [1, 2])",
]

PROGRAMS = [
    *(
        f"seeded(lambda: tf.image.{call})"
        for call in [
            "random_flip_left_right(one)",
            "random_flip_up_down(many, seed=3)",
            "random_crop(photo, [2, 3, 3])",
            "random_brightness(one, 0.2)",
            "random_contrast(one, 0.5, 1.5, seed=1)",
            "random_brightness(one, -0.2)",
            "random_contrast(one, 1.5, 0.5)",
        ]
    ),
    *(f"mapped(lambda x: {call}, photo)" for call in on(["x"], CALLS + CONTRAST)),
    "mapped(lambda x: tf.image.crop_to_bounding_box(x, 0, 0, 20, 2), photo)",
    *(
        f"static_shape(lambda x: {call}, {shape})"
        for call in on(["x"], [*CALLS[:-6], "random_flip_left_right(X)"])
        if "two" not in call and "rot90" not in call
        for shape in ["None, None, 3", "None, 9, 12, 1"]
    ),
    *(
        f"static_shape(lambda x: tf.image.{call})"
        for call in [
            "resize(x, [2, 3])",
            "resize_with_pad(x, 2, 3)",
            "flip_up_down(x)",
            "resize_with_crop_or_pad(x, 2, 3)",
        ]
    ),
    "static_shape(tf.image.rot90, None, None, 3)",
    "static_shape(lambda x: tf.image.random_crop(x, [2, 3, 3]), None, None, 3)",
    "static_shape(tf.image.rgb_to_grayscale, None, None, 3)",
    "static_shape(tf.image.grayscale_to_rgb, None, None, 1)",
]

DIFFERENCES = {
    "static_shape(tf.image.rot90, 4, 5, 3)": "A constant `k` keeps the sizes known.",
    "static_shape(tf.image.transpose)": "A tensor of unknown rank counts as one image.",
}

# These compute in float32.
TOLERANCES = {"contrast(wide": 1e5, "images=wide": 1e5}
