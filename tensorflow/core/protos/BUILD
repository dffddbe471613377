load("//tensorflow:tensorflow.bzl", "tf_cc_library")
load("//third_party/protobuf:protos.bzl", "upb_sources")

# A file FOLDER/NAME.proto here becomes the header FOLDER/NAME.upb.h and the Python module
# tensorflow.core.FOLDER.NAME_pb2.
PROTOS = glob(["*/*.proto"])

# Only Python has the tf.data service, and writes logs for TensorBoard.
ONLY_IN_PYTHON = ("framework/summary.proto", "rpc/data_", "util/event.proto")

IN_C = [file for file in PROTOS if not file.startswith(ONLY_IN_PYTHON)]

HEADERS = [file.removesuffix("proto") + end for file in IN_C for end in ("upb.h", "upb_minitable.h")]

TABLES = [file.removesuffix("proto") + "upb_minitable.c" for file in IN_C]

upb_sources(
    name = "generated",
    srcs = PROTOS,
    outs = HEADERS + TABLES,
    descriptor_set = "descriptors.binpb",
    visibility = ["//tensorflow/core:__pkg__"],
)

tf_cc_library(
    name = "protos",
    srcs = TABLES + ["message.cc"],
    hdrs = HEADERS + ["message.h"],
    visibility = [
        "//tensorflow/c:__subpackages__",
        "//tensorflow/core:__subpackages__",
    ],
    deps = [
        "//tensorflow/core/platform",
        "@upb",
    ],
)
