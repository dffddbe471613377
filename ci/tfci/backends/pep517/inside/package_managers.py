"""Stands in for yum, apt and their like, which tfci's image lacks and a host must be spared.

A call succeeds if the lock has all that it asks for, so one hook can serve tfci and cibuildwheel.
Otherwise it notes what is missing, by conda-forge's names, and fails.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Collection, Sequence
from pathlib import Path

from .request import Exchange

NAMES = ("yum", "dnf", "microdnf", "apt", "apt-get", "apk")

_INSTALLING = ("install", "add", "reinstall")
_TAKING_A_VALUE = ("-o", "-t", "-x", "-X", "--virtual", "--repository", "--enablerepo", "--exclude")
_ALWAYS_THERE = re.compile(
    r"gcc|gcc-c\+\+|g\+\+|binutils|build-essential|build-base|make|cmake3?|ninja(-build)?|git|curl"
    r"|pkg-?config|pkgconf|autoconf|automake|libtool|m4|bison|flex|perl(-.*)?|patch|patchelf|file"
    r"|unzip|tar|gzip|xz|bzip2|which|bash|epel-release|ca-certificates|python3?(-devel|-dev|-pip)?"
)
_CONDA_NAMES = {
    "eigen3": "eigen",
    "libbz2": "bzip2",
    "libcurl4-openssl": "libcurl",
    "libeigen3": "eigen",
    "libfreetype6": "freetype",
    "libgeos": "geos",
    "libgmp": "gmp",
    "libgsl": "gsl",
    "libhdf5": "hdf5",
    "libjpeg": "libjpeg-turbo",
    "liblz4": "lz4-c",
    "liblzma": "liblzma-devel",
    "libmpfr": "mpfr",
    "libopenblas": "openblas",
    "libsnappy": "snappy",
    "libsqlite3": "sqlite",
    "libssl": "openssl",
    "libxml2": "libxml2-devel",
    "libyaml": "yaml",
    "libzmq3": "zeromq",
    "libzstd": "zstd",
    "lz4": "lz4-c",
    "postgresql": "libpq",
    "xz": "liblzma-devel",
    "zlib1g": "zlib",
    "boost": "libboost-devel",
    "libboost": "libboost-devel",
    "libboost-all": "libboost-devel",
}
"""Where conda-forge's name is not the distribution's without its -devel or -dev."""


def missing_packages(arguments: Sequence[str], locked: Collection[str]) -> list[str]:
    """Return what the call would install and the lock lacks, by conda-forge's names."""
    words = [
        word
        for before, word in zip(["", *arguments], arguments, strict=False)
        if not word.startswith("-") and before not in _TAKING_A_VALUE
    ]
    if not words or words[0] not in _INSTALLING:
        return []
    missing = []
    for word in words[1:]:
        package = re.sub(r"[=<>].*|\.x86_64$", "", word)
        library = re.sub(r"-(devel|dev|static)(-[\d.]+)?$", "", package)
        name = _CONDA_NAMES.get(library, library)
        if not _ALWAYS_THERE.fullmatch(package) and name not in locked and name not in missing:
            missing.append(name)
    return missing


def main() -> int:
    exchange, manager, arguments = Exchange(Path(sys.argv[1])), sys.argv[2], sys.argv[3:]
    missing = missing_packages(arguments, exchange.read_request().locked_packages)
    if not missing:
        print(f"tfci: `{manager}` was not run, as the lock has all that this call would install.")
        return 0
    with exchange.missing_packages.open("a") as stream:
        print(manager, *missing, file=stream)
    print(
        f"tfci: `{manager}` was not run, and the lock lacks {' '.join(missing)}.", file=sys.stderr
    )
    return 1
