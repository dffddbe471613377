load("@rules_cc//cc:cc_binary.bzl", "cc_binary")

# It links to nothing of the framework: the library that loads it provides the C API.
cc_binary(
    name = "column_device.so",
    srcs = ["column_device.cc"],
    copts = ["-fvisibility=hidden"],
    linkopts = select({
        "@platforms//os:macos": ["-Wl,-undefined,dynamic_lookup"],
        "//conditions:default": ["-Wl,--exclude-libs,ALL"],
    }),
    linkshared = True,
    target_compatible_with = select({
        "@platforms//os:windows": ["@platforms//:incompatible"],
        "//conditions:default": [],
    }),
    visibility = ["//tensorflow:__subpackages__"],
    deps = ["//tensorflow:installed_headers"],
)
