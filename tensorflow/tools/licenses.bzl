"""The licences of everything in libtensorflow, each with its name in a package."""

_EVERYWHERE = {
    "//:LICENSE": "LICENSE",
    "@highway//:license": "highway/LICENSE",
    "@upb//:license": "protobuf/LICENSE",
}

_CODECS = {
    "@codecs//:jpeg_license": "libjpeg-turbo/LICENSE.md",
    "@codecs//:png_license": "libpng/LICENSE",
    "@codecs//:zlib_license": "zlib/LICENSE",
}

_GCC = {"@tfci_cc//:license": "gcc/RUNTIME.LIBRARY.EXCEPTION"}

def runtime_licenses(prefix = ""):
    """Returns those of this configuration. All names but that of our own begin with `prefix`."""

    def named(licenses):
        return {label: name if name == "LICENSE" else prefix + name for label, name in licenses.items()}

    return named(_EVERYWHERE) | select({
        "//tensorflow:mobile": named(_GCC),
        # Its BLAS is the system's, and LLVM's C++ runtime asks for no notice in a binary.
        "@platforms//os:macos": named(_CODECS),
        "//conditions:default": named(_CODECS | _GCC | {"@openblas//:license": "openblas/LICENSE"}),
    }) | select({
        "//tensorflow:with_cuda": named({"@tfci_cuda//:license": "cuda-runtime/LICENSE"}),
        "//conditions:default": {},
    })
