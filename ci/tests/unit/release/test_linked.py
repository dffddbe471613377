"""Which packages count as linked into an artifact. The file lists are like conda-forge's."""

import json
import zipfile

import pytest

from tfci.base.cache import Cache
from tfci.release.linked import linked_packages
from tfci.toolchain import Toolchain
from tfci.toolchain.lock import CondaPackage, Group, Lock, PypiPackage

GROUPS = {
    "cc": {
        "gcc_impl": ["bin/x86_64-conda-linux-gnu-gcc", "lib/gcc/libgomp.a", "lib/gcc/libgomp.so"],
        "binutils": ["bin/ar", "include/bfd.h", "lib/libbfd.a"],
        "libstdcxx-devel": ["lib/gcc/libstdc++.a", "lib/gcc/include/c++/vector"],
        "libgomp": ["lib/libgomp.so.1"],
        "libsanitizer": ["lib/libasan.so.8"],
        "tzdata": ["share/zoneinfo/UTC"],
    },
    "libraries": {
        "libhwy": ["include/hwy/highway.h", "lib/libhwy.so.1"],
        "libpng": ["bin/pngfix", "include/png.h", "lib/libpng16.a"],
        "eigen": ["include/eigen3/Core"],
        "python": ["bin/python3", "include/Python.h", "lib/libpython3.so"],
        "libabseil": ["include/absl/base.h", "lib/libabsl_base.so"],
    },
    "gtest": {"gtest": ["include/gtest/gtest.h", "lib/libgtest.so"]},
}
ALWAYS = {"libstdcxx-devel", "libhwy", "libpng", "eigen", "a-source", "pybind11"}


def zipped(path, *names):
    with zipfile.ZipFile(path, "w") as archive:
        for name in names:
            archive.writestr(name, "")
    return path


@pytest.mark.parametrize(
    ("tag", "members", "expected"),
    [
        ("cp311-cp311-linux", ["a/core.so"], ALWAYS),
        ("cp311-cp311-linux", ["a/core.so", "a.libs/libgomp-0a1b2c3d.so.1"], {*ALWAYS, "libgomp"}),
        ("py3-none-any", ["a/__init__.py", "a/data.json"], set()),
        ("cp311-cp311-linux", ["a-1.dist-info/METADATA"], set()),
    ],
)
def test_what_is_linked_follows_from_the_files(tmp_path, tag, members, expected):
    # Each package's name stands for its hash.
    groups = {
        group: Group(
            specs=["libhwy>=1", "python=3.12", "gtest"],
            packages=[
                CondaPackage(name=name, version="1", build="0", subdir="", sha256=name)
                for name in packages
            ],
        )
        for group, packages in GROUPS.items()
    }
    groups["upb"] = Group(sources=[PypiPackage(name="a", version="1", sha256="a-source")])
    toolchain = Toolchain(
        Lock(groups=groups), Cache(tmp_path), channel="", environ={}, need_packages=print
    )
    for group, packages in GROUPS.items():
        records = toolchain.prefix(group) / "conda-meta"
        records.mkdir(parents=True)
        for name, files in packages.items():
            (records / f"{name}-1-0.json").write_text(json.dumps({"files": files}))
    requirements = {
        "pybind11": zipped(tmp_path / "1", "pybind11/include/pybind11/cast.h"),
        "cmake": zipped(tmp_path / "2", "cmake/data/bin/cmake", "cmake/data/share/include/a.h"),
        "setuptools": zipped(tmp_path / "3", "setuptools/__init__.py"),
    }
    wheel = zipped(tmp_path / "wheel", *members)
    found = linked_packages(f"a-1-{tag}.whl", wheel, toolchain, list(groups), requirements)
    assert set(found) == expected
