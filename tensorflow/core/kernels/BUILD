load("//tensorflow:tensorflow.bzl", "if_mobile", "tf_cc_library", "tf_cc_test")

# What needs BLAS, LAPACK or the codecs.
NOT_ON_MOBILE = [
    "blas.cc",
    "image_files.cc",
    "lapack.cc",
    "linalg.cc",
]

tf_cc_library(
    name = "loops",
    srcs = glob(["*loops.cc"]),
    hdrs = glob(["*loops.h"]),
    copts = ["-ftree-vectorize"],  # For the integer loops.
    # Highway has these include themselves.
    textual_hdrs = glob([
        "*-inl.h",
        "*_loops.cc",
    ]),
    deps = [
        "//tensorflow/core/framework",
        "//third_party/highway",
    ],
)

tf_cc_library(
    name = "kernels",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = [
            "*-inl.h",
            "*_test.cc",
            "*loops.cc",
            "*loops.h",
            "blas_mobile.cc",
        ] + NOT_ON_MOBILE,
    ) + if_mobile(
        ["blas_mobile.cc"],
        NOT_ON_MOBILE,
    ),
    copts = ["-ftree-vectorize"],  # For the casts and other plain loops.
    visibility = ["//tensorflow/core:__pkg__"],
    deps = [
        ":loops",
        "//tensorflow/core/framework",
        "//tensorflow/core/image",
        "//tensorflow/core/platform",
    ] + select({
        "//tensorflow:mobile": [],
        "@platforms//os:macos": ["//third_party/accelerate"],
        "//conditions:default": ["//third_party/openblas"],
    }),
    alwayslink = True,  # Only the registry reaches these.
)

tf_cc_test(
    name = "loops_test",
    srcs = glob(["*loops_test.cc"]),
    deps = [
        ":loops",
        "//third_party/highway",
    ],
)

tf_cc_test(
    name = "highway_product_test",
    srcs = ["highway_product_test.cc"],
    deps = [":kernels"],
)
