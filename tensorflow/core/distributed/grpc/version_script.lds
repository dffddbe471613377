/* For libtensorflow of the same release. */
PRIVATE {
  global:
    TFI_GrpcFunctions;
  local:
    *;
};
