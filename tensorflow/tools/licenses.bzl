"""The licences of everything in libtensorflow, each with its name in a package."""

RUNTIME_LICENSES = {
    "//:LICENSE": "LICENSE",
    "@codecs//:jpeg_license": "libjpeg-turbo/LICENSE.md",
    "@codecs//:png_license": "libpng/LICENSE",
    "@codecs//:zlib_license": "zlib/LICENSE",
    "@highway//:license": "highway/LICENSE",
    "@openblas//:license": "openblas/LICENSE",
    "@tfci_cc//:license": "gcc/RUNTIME.LIBRARY.EXCEPTION",
    "@upb//:license": "protobuf/LICENSE",
}

# What a build with --config=cuda adds.
CUDA_LICENSES = {"@tfci_cuda//:license": "cuda-runtime/LICENSE"}
