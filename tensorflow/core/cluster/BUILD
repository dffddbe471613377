load("//tensorflow:tensorflow.bzl", "tf_cc_library")

tf_cc_library(
    name = "cluster",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    copts = ["-Os"],  # The network takes far longer than any of this.
    visibility = [
        "//tensorflow/c:__subpackages__",
        "//tensorflow/core/distributed:__pkg__",
    ],
    deps = [
        "//tensorflow/core/framework",
        "//tensorflow/core/grappler",
        "//tensorflow/core/platform",
        "//tensorflow/core/runtime",
    ],
    alwayslink = True,  # It registers _Send and _Recv.
)
