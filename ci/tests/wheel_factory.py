"""Makes small wheels, sound or broken on purpose, and the ELF files in them."""

import base64
import functools
import hashlib
import io
import os
import struct
import subprocess
import sys
import tarfile
import tempfile
import warnings
import zipfile
from pathlib import Path

from packaging.tags import parse_tag

from support import REPO
from tfci.cli.context import Context

TAG = "cp311-cp311-manylinux_2_17_x86_64"
MODULE = "demo/_core.cpython-311-x86_64-linux-gnu.so"
INIT = "void *PyInit__core(void) { return 0; }\n"


def make_wheel(
    folder,
    files=None,
    *,
    name="demo",
    version="1.0",
    tag=TAG,
    metadata="",
    edit=None,
    algorithm="sha256",
):
    """Write a sound wheel with `files`, and return its path.

    `metadata` has further header lines. A file of None leaves a standard member out. `edit` may
    change the list of (name, bytes) pairs after RECORD has been made.
    """
    info = f"{name}-{version}.dist-info"
    tags = "".join(f"Tag: {item}\n" for item in sorted(map(str, parse_tag(tag))))
    pure = str(tag.endswith("-any")).lower()
    members = {
        f"{name}/__init__.py": "",
        f"{info}/METADATA": f"Metadata-Version: 2.4\nName: {name}\nVersion: {version}\n{metadata}",
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nGenerator: test\nRoot-Is-Purelib: {pure}\n{tags}",
        **(files or {}),
    }
    pairs = [
        (path, data.encode() if isinstance(data, str) else bytes(data))
        for path, data in members.items()
        if data is not None
    ]
    if f"{info}/RECORD" not in members:
        rows = [f'"{path}",{record_hash(data, algorithm)},{len(data)}\n' for path, data in pairs]
        pairs.append((f"{info}/RECORD", "".join([*rows, f"{info}/RECORD,,\n"]).encode()))
    path = Path(folder, f"{name}-{version}-{tag}.whl")
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # A repeated name may be the very point.
        for member, data in edit(pairs) if edit else pairs:
            entry = member if isinstance(member, zipfile.ZipInfo) else zipfile.ZipInfo(member)
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED, 1)
    return path


def make_sdist(folder, files=None, *, name="demo", version="1.0", metadata="", members=()):
    """Write a sound sdist with `files` below its top folder, and return its path.

    A file of None leaves a standard member out. `members` are further entries, as `TarInfo`.
    """
    contents = {
        "PKG-INFO": f"Metadata-Version: 2.4\nName: {name}\nVersion: {version}\n{metadata}",
        "pyproject.toml": "",
        f"src/{name}/__init__.py": "",
        **(files or {}),
    }
    path = Path(folder, f"{name}-{version}.tar.gz")
    with tarfile.open(path, "w:gz") as archive:
        for file, text in contents.items():
            if text is not None:
                member = tarfile.TarInfo(f"{name}-{version}/{file}")
                member.size = len(text.encode())
                archive.addfile(member, io.BytesIO(text.encode()))
        for member in members:
            archive.addfile(member)
    return path


def record_hash(data, algorithm="sha256"):
    digest = base64.urlsafe_b64encode(hashlib.new(algorithm, data).digest())
    return f"{algorithm}={digest.decode().rstrip('=')}"


@functools.cache
def toolchain():
    environ = {name: value for name, value in os.environ.items() if name != "TFCI"}
    return Context(environ, REPO).toolchain()


def prefix(group):
    toolchain().ensure(group)
    return toolchain().prefix(group)


@functools.cache
def build(source, *flags, libraries=(), glibc="2_17", language="c", shared=True):
    """Return the bytes of `source` as the locked compiler builds it.

    `libraries` are (file name, bytes) pairs to link with.
    """
    compiler = (
        prefix("cc") / "bin" / f"x86_64-conda-linux-gnu-{'gcc' if language == 'c' else 'g++'}"
    )
    argv = [compiler, *(["-shared"] if shared else []), "-fPIC", "-fno-builtin", "-o", "out"]
    # conda-forge's own specs would put the compiler's folder in the RPATH.
    argv += [f"-specs={path}" for path in prefix("cc").glob("lib/gcc/*/*/builtin.specs")]
    if glibc != "2_17":
        sysroot = prefix(f"sysroot_{glibc}") / "x86_64-conda-linux-gnu" / "sysroot"
        argv += [f"--sysroot={sysroot}", "-Xlinker", f"--sysroot={sysroot}"]
    with tempfile.TemporaryDirectory() as folder:
        for name, data in libraries:
            Path(folder, name).write_bytes(data)
        links = ["-L.", "-Wl,--no-as-needed", *(f"-l:{name}" for name, _ in libraries)]
        done = subprocess.run(
            [*argv, "-x", language, "-", *links, *flags],
            input=source,
            cwd=folder,
            text=True,
            capture_output=True,
        )
        assert done.returncode == 0, done.stderr
        return Path(folder, "out").read_bytes()


def module(source="", *flags, **options):
    """Return a library that looks like the module `MODULE`, but cannot be imported."""
    return build(INIT + source, *flags, **options)


def library(soname, source="int helper(void) { return 1; }", *flags, **options):
    """Return a (file name, bytes) pair."""
    return soname, build(source, f"-Wl,-soname,{soname}", *flags, **options)


def importable(source="", *flags, on_import="", **options):
    """Return a real `MODULE` for Python 3.11. Its function `call()` runs C's `call()`, if any."""
    return build(
        f"""#include <Python.h>
        {source}
        static PyObject *wrap(PyObject *self, PyObject *args) {{
          {"call();" if " call(" in source else ""}
          Py_RETURN_NONE;
        }}
        static PyMethodDef methods[] = {{{{"call", wrap, METH_NOARGS}}, {{0}}}};
        static PyModuleDef definition = {{PyModuleDef_HEAD_INIT, "_core", 0, -1, methods}};
        PyMODINIT_FUNC PyInit__core(void) {{ {on_import}; return PyModule_Create(&definition); }}
        """,
        f"-I{prefix('py311')}/include/python3.11",
        *flags,
        **options,
    )


def patchelf(data, *arguments):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "file")
        path.write_bytes(data)
        subprocess.run([prefix("tools") / "bin" / "patchelf", *arguments, path], check=True)
        return path.read_bytes()


def poke(data, offset, layout, *values):
    changed = bytearray(data)
    struct.pack_into(f"<{layout}", changed, offset, *values)
    return bytes(changed)


def program_headers(data, kind):
    """Return the offsets of a 64-bit ELF file's program headers of that type."""
    (start,), (count,) = struct.unpack_from("<Q", data, 32), struct.unpack_from("<H", data, 56)
    offsets = range(start, start + 56 * count, 56)
    return [offset for offset in offsets if struct.unpack_from("<I", data, offset) == (kind,)]


def run_tfci(*arguments, cwd, **variables):
    """Run the command in a process of its own, outside any project."""
    environ = {name: value for name, value in os.environ.items() if name != "TFCI"}
    done = subprocess.run(
        [sys.executable, "-m", "tfci", *map(str, arguments)],
        cwd=cwd,
        env={**environ, "PYTHONPATH": str(REPO / "ci"), **variables},
        text=True,
        capture_output=True,
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done
