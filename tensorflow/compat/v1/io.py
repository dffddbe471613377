"""Files, and parsing."""

from tensorflow.compat._names import offer as _offer

__all__, __getattr__, __dir__ = _offer(
    __name__,
    {
        "tensorflow.io": """
            FixedLenFeature FixedLenSequenceFeature TFRecordOptions TFRecordWriter VarLenFeature
            decode_and_crop_jpeg decode_image decode_jpeg decode_png encode_jpeg encode_png
            extract_jpeg_shape gfile is_jpeg matching_files parse_tensor read_file serialize_tensor
            write_file write_graph RaggedFeature
        """,
        "tensorflow.python.v1.parsing": "decode_csv decode_raw parse_example parse_single_example",
        "tensorflow.python.v1.records": "tf_record_iterator",
    },
)
