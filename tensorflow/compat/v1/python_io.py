"""TFRecord files."""

from tensorflow.compat._names import offer as _offer

__all__, __getattr__, __dir__ = _offer(
    __name__,
    {
        "tensorflow.io": "TFRecordOptions TFRecordWriter",
        "tensorflow.python.v1.records": "tf_record_iterator",
    },
)
