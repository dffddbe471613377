"""Sparse tensors."""

from tensorflow.compat._names import offer as _offer

__all__, __getattr__, __dir__ = _offer(
    __name__, {"tensorflow.sparse": "SparseTensor eye from_dense to_dense"}
)
