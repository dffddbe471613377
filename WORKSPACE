workspace(name = "org_tensorflow")

# tfci provides @tfci: here, the folder third_party/tfci.
load("@tfci//:workspace.bzl", "locked_repository", "tfci_workspace")

tfci_workspace()

locked_repository(
    name = "codecs",
    build_file = "//third_party/codecs:codecs.BUILD",
    group = "codecs",
)

locked_repository(
    name = "highway",
    build_file = "//third_party/highway:highway.BUILD",
    group = "numerics",
    host = True,  # Only its headers are used, which suit every platform.
)

locked_repository(
    name = "openblas",
    build_file = "//third_party/openblas:openblas.BUILD",
    group = "numerics",
)

locked_repository(
    name = "openblas_headers",
    build_file = "//third_party/openblas:openblas_headers.BUILD",
    group = "numerics",
    host = True,
)

locked_repository(
    name = "protoc",
    build_file = "//third_party/protobuf:protoc.BUILD",
    group = "protoc",
    host = True,
    paths = [
        "bin",
        "lib",
    ],
)

locked_repository(
    name = "upb",
    build_file = "//third_party/protobuf:upb.BUILD",
    group = "upb",
)
