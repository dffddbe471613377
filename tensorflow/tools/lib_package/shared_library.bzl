"""How the runtime is linked into one shared library, on each system."""

load("@rules_cc//cc:cc_binary.bzl", "cc_binary")
load("@tfci//:defs.bzl", "windows_dll")
load("//tensorflow:tensorflow.bzl", "if_mobile")
load("//tensorflow/tools/selective:selective.bzl", "op_selection")

_NOWHERE = ["@platforms//:incompatible"]
_EXPORTED_ON_MACOS = "//tensorflow/tools/lib_package:exported_on_macos.lds"

def tf_shared_library(name, deps, private_deps, version_script, linkopts = [], visibility = None):
    """Declares libNAME.so.1, and NAME for Windows, which is NAME.dll and NAME.lib.

    The 1 is the ABI's version. It changes only if existing programs would break.

    Args:
      name: the library's name, without prefix or extension.
      deps: the public C API.
      private_deps: what only the Python binding calls.
      version_script: says which symbols are exported.
      linkopts: further linker options.
      visibility: the libraries' visibility.
    """
    file = "lib{}.so.1".format(name)
    op_selection(
        name = name + ".selection",
        mobile = if_mobile(True, False),
        supported = select({"@platforms//os:macos": False, "@platforms//os:windows": False, "//conditions:default": True}),
        deps = deps + select({"//tensorflow:mobile": [], "@platforms//os:windows": [], "//conditions:default": private_deps}),
    )
    deps = [name + ".selection"]
    cc_binary(
        name = file,
        linkopts = select({
            "@platforms//os:macos": [
                "-Wl,-install_name,@rpath/" + file,
                # Zig ignores this list. As a Mac binds each symbol to its library, no others clash.
                "-Wl,-exported_symbols_list,$(location {})".format(_EXPORTED_ON_MACOS),
            ],
            "//conditions:default": [
                "-Wl,-soname," + file,
                "-Wl,--version-script,$(location {})".format(version_script),
                "-Wl,-z,nodelete",  # The pool's threads outlive a dlclose().
            ],
        }) + linkopts,
        linkshared = True,
        target_compatible_with = select({"@platforms//os:windows": _NOWHERE, "//conditions:default": []}),
        visibility = visibility,
        deps = [version_script, _EXPORTED_ON_MACOS] + deps,
    )
    windows_dll(
        name = name,
        linkopts = linkopts,
        target_compatible_with = ["@platforms//os:windows"],
        version_script = version_script,
        visibility = visibility,
        deps = deps,
    )
