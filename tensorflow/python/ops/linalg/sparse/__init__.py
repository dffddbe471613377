"""Keras imports `sparse_csr_matrix_ops` from here."""
