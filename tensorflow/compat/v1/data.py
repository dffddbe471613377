"""Input pipelines. The datasets are those of TensorFlow 2."""

from tensorflow.compat._names import offer as _offer

__all__, __getattr__, __dir__ = _offer(
    __name__,
    {
        "tensorflow.data": """
            AUTOTUNE Dataset FixedLengthRecordDataset INFINITE_CARDINALITY NumpyIterator
            TFRecordDataset TextLineDataset UNKNOWN_CARDINALITY experimental
        """,
    },
)
