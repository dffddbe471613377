"""Real wheels from the index: the same tag as `auditwheel show`, and no false error.

The wheels and auditwheel's verdicts, which take minutes, are kept in the user's cache folder.
"""

import importlib.metadata
import json
import os
import subprocess
import sys

import pytest

from tfci.audit import AuditOptions, audit_wheel
from tfci.base.cache import default_cache_dir
from tfci.base.files import sha256_file, write_text
from tfci.base.findings import errors

pytestmark = pytest.mark.slow

CACHE = default_cache_dir(os.environ).with_name("tfci-tests")
LINUX = [
    "array_record-0.10.0-cp311-cp311-manylinux_2_28_x86_64",
    "cffi-2.1.1-cp311-cp311-manylinux1_i686.manylinux2014_i686.manylinux_2_17_i686"
    ".manylinux_2_5_i686",
    "cffi-2.1.1-cp311-cp311-manylinux2014_ppc64le.manylinux_2_17_ppc64le",
    "cffi-2.1.1-cp311-cp311-manylinux2014_x86_64.manylinux_2_17_x86_64",
    "cryptography-51.0.1-cp311-abi3-manylinux2014_x86_64.manylinux_2_17_x86_64",
    "grpcio-1.86.1-cp311-cp311-manylinux2014_x86_64.manylinux_2_17_x86_64",
    "h5py-3.16.0-cp311-cp311-manylinux_2_28_x86_64",
    "jax_cuda12_plugin-0.10.2-cp311-cp311-manylinux_2_27_x86_64",
    "jaxlib-0.10.2-cp311-cp311-manylinux_2_27_x86_64",
    "lxml-6.2.1-cp311-cp311-manylinux2014_x86_64.manylinux_2_17_x86_64",
    "markupsafe-3.0.4-cp311-cp311-musllinux_1_2_aarch64",
    "ml_dtypes-0.7.0-cp311-cp311-manylinux_2_27_x86_64.manylinux_2_28_x86_64",
    "numpy-2.4.6-cp311-cp311-manylinux_2_27_aarch64.manylinux_2_28_aarch64",
    "numpy-2.4.6-cp311-cp311-manylinux_2_27_x86_64.manylinux_2_28_x86_64",
    "numpy-2.4.6-cp311-cp311-musllinux_1_2_x86_64",
    "pillow-13.0.0-cp311-cp311-manylinux_2_27_aarch64.manylinux_2_28_aarch64",
    "pillow-13.0.0-cp311-cp311-manylinux_2_27_x86_64.manylinux_2_28_x86_64",
    "protobuf-7.37.1-cp310-abi3-manylinux2014_x86_64",
    "psutil-7.2.2-cp36-abi3-manylinux2010_x86_64.manylinux_2_12_x86_64.manylinux_2_28_x86_64",
    "pydantic_core-2.50.5-cp311-cp311-manylinux2014_armv7l.manylinux_2_17_armv7l",
    "pydantic_core-2.50.5-cp311-cp311-manylinux2014_s390x.manylinux_2_17_s390x",
    "pydantic_core-2.50.5-cp311-cp311-manylinux2014_x86_64.manylinux_2_17_x86_64",
    "pyzmq-27.3.0-cp311-cp311-manylinux_2_26_x86_64.manylinux_2_28_x86_64",
    "ruff-0.17.8-py3-none-manylinux2014_x86_64.manylinux_2_17_x86_64",
    "scikit_learn-1.9.1-cp311-cp311-manylinux_2_27_x86_64.manylinux_2_28_x86_64",
    "scipy-1.17.1-cp311-cp311-manylinux_2_27_x86_64.manylinux_2_28_x86_64",
    "tensorflow_cpu-2.22.0-cp311-cp311-manylinux_2_27_x86_64",
    "tensorstore-0.1.87-cp311-cp311-manylinux_2_27_x86_64.manylinux_2_28_x86_64",
]
OTHERS = [
    "markupsafe-3.0.4-cp311-cp311-macosx_11_0_arm64",
    "markupsafe-3.0.4-cp311-cp311-win_amd64",
    "six-1.17.0-py2.py3-none-any",
    # auditwheel crashes on this one where the machine's libc.so is a linker script.
    "pydantic_core-2.50.5-cp311-cp311-musllinux_1_1_x86_64",
]


def fetch(stem):
    path = CACHE / "wheels" / f"{stem}.whl"
    if not path.exists():
        name, version, *_, platforms = stem.split("-")
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
        target = ["--only-binary=:all:", "--python-version=3.11"]
        target += [f"--platform={platform}" for platform in platforms.split(".")]
        subprocess.run([*pip, *target, "--dest", path.parent, f"{name}=={version}"], check=True)
    return path


def auditwheel_tag(wheel):
    version = importlib.metadata.version("auditwheel")
    verdict = CACHE / "verdicts" / f"{sha256_file(wheel)}-{version}.json"
    if not verdict.exists():
        argv = ["nice", sys.executable, "-m", "auditwheel", "show", "--json", wheel]
        write_text(verdict, subprocess.check_output(argv, text=True))
    return json.loads(verdict.read_text())["overall_tag"]


@pytest.mark.parametrize("stem", LINUX)
def test_the_same_tag_as_auditwheel_and_no_error(stem):
    wheel = fetch(stem)
    report = audit_wheel(wheel, AuditOptions())
    assert (errors(report.findings), report.needs_repair) == ([], False)
    assert report.platform_tag == auditwheel_tag(wheel)


@pytest.mark.parametrize("stem", OTHERS)
def test_no_error_where_auditwheel_has_no_verdict(stem):
    assert errors(audit_wheel(fetch(stem), AuditOptions()).findings) == []
