"""How the runtime is linked into one shared library."""

def tf_shared_library(name, deps, private_deps, version_script, linkopts = [], visibility = None):
    """Declares libNAME.so.1. The number is the ABI's version: it changes only if programs would break.

    Args:
      name: the library's name, without prefix or extension.
      deps: the public C API.
      private_deps: what only the Python binding calls.
      version_script: says which symbols are exported.
      linkopts: further linker options.
      visibility: the library's visibility.
    """
    file = "lib{}.so.1".format(name)
    native.cc_binary(
        name = file,
        linkopts = [
            "-Wl,-soname," + file,
            "-Wl,--version-script,$(location {})".format(version_script),
            "-Wl,-z,nodelete",  # The pool's threads outlive a dlclose().
        ] + linkopts,
        linkshared = True,
        visibility = visibility,
        deps = [version_script] + deps + private_deps,
    )
