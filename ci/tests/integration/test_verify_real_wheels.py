"""Published wheels: the sound ones get no error, and the broken ones get the right one.

They are fetched from the index with their dependencies, and their code is run.
"""

import subprocess
import sys

import pytest

from harness import CACHE
from tfci.base.findings import errors
from tfci.verify import VerifyOptions, verify_wheel
from wheel_factory import toolchain

pytestmark = pytest.mark.slow

# Each with the words that tell what could not be imported.
SOUND = {
    "black==22.10.0": "blackd, blackd.middlewares, the command blackd: no module aiohttp",
    "debugpy==1.8.23": "debugpy.launcher.winapi",
    "botocore==1.45.11": "botocore.crt.auth",
    "pycryptodome==4.8.1": "no init function",
    "virtualenv==21.19.0": "activate_this",
    "tqdm==4.70.2": "tqdm.keras",
}
BROKEN = [
    ("tenacity==8.4.0", "3.11", "missing-module", "tenacity.asyncio"),
    ("jinja2==2.11.3", "3.11", "import", "soft_unicode"),
    ("pandas==2.0.3", "3.11", "extension", "numpy.dtype size changed"),
    ("gevent==21.12.0", "3.10", "flush-to-zero", "gevent/libev/corecext"),
    ("lxml==6.0.2", "3.14t", "gil", "lxml/etree"),
]


def findings_of(pin, python="3.11"):
    folder = CACHE.root / "verified wheels" / f"{pin} {python}"
    if not list(folder.glob("*.whl")):
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", f"--dest={folder}"]
        target = [f"--python-version={python.rstrip('t')}", f"--abi=cp{python.replace('.', '')}"]
        subprocess.run([*pip, "--only-binary=:all:", *target, pin], check=True)
    report = verify_wheel(next(folder.glob("*.whl")), VerifyOptions(checks=()), toolchain())
    return report.checks[0].findings


@pytest.mark.parametrize("pin", SOUND)
def test_no_false_alarm(pin):
    findings = findings_of(pin)
    assert errors(findings) == []
    assert SOUND[pin] in "\n".join(item.message for item in findings)


@pytest.mark.parametrize(("pin", "python", "rule", "words"), BROKEN)
def test_a_wheel_that_was_published_broken(pin, python, rule, words):
    found = errors(findings_of(pin, python))
    assert any(item.rule == rule and words in str(item) for item in found), found
