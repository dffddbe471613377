load("//tensorflow:tensorflow.bzl", "tf_cc_library")

tf_cc_library(
    name = "distributed",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    copts = ["-Os"],  # The network takes far longer than any of this.
    visibility = ["//tensorflow/c:__subpackages__"],
    deps = [
        "//tensorflow/core/cluster",
        "//tensorflow/core/distributed/grpc:interface",
        "//tensorflow/core/exchange",
        "//tensorflow/core/framework",
        "//tensorflow/core/platform",
        "//tensorflow/core/protos",
        "//tensorflow/core/runtime",
    ],
)
