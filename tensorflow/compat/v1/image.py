"""Images."""

from tensorflow.compat._names import offer as _offer

__all__, __getattr__, __dir__ = _offer(
    __name__,
    {
        "tensorflow.image": """
            adjust_brightness adjust_contrast central_crop convert_image_dtype crop_to_bounding_box
            decode_and_crop_jpeg decode_image decode_jpeg decode_png encode_jpeg encode_png
            extract_jpeg_shape flip_left_right flip_up_down grayscale_to_rgb is_jpeg
            pad_to_bounding_box per_image_standardization random_brightness random_contrast
            random_crop random_flip_left_right random_flip_up_down
            resize_image_with_crop_or_pad=resize_with_crop_or_pad resize_with_crop_or_pad
            rgb_to_grayscale rot90 transpose transpose_image=transpose
        """,
        "tensorflow.python.v1.images": "ResizeMethod crop_and_resize resize resize_images=resize",
    },
)
