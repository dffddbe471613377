# For Bazel 7 without Bzlmod, which the env file `workspace` selects. MODULE.bazel is the default.
workspace(name = "org_tensorflow")

# tfci provides @tfci: here, the folder third_party/tfci.
load("@tfci//:workspace.bzl", "tfci_workspace")
load("//third_party:libraries.bzl", "locked_libraries")

tfci_workspace()

locked_libraries()
