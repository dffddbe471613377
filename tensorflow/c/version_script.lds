/* Only C functions leave the library. */
VERS_1.0 {
  global:
    TF_*;
    TFE_*;
  local:
    *;
};

/* For the Python binding of the same release. These may change at any time. */
PRIVATE {
  global:
    TFI_*;
};
