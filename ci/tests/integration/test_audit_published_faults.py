"""Releases that were really published broken, each beside the release that mended it."""

import subprocess
import sys

import pytest

from tfci.audit import AuditOptions, audit_wheel, release_files
from tfci.audit.size import check_size
from tfci.base.findings import errors

pytestmark = pytest.mark.slow


def download(folder, requirement):
    pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:"]
    subprocess.run([*pip, "--dest", folder, requirement], check=True)
    (wheel,) = release_files([folder]).wheels
    return wheel


@pytest.mark.parametrize(
    ("name", "broken", "mended", "rule", "words"),
    [
        ("tenacity", "8.4.0", "8.4.1", "missing-module", "tenacity.asyncio"),
        ("email-validator", "2.1.0", "2.1.0.post1", "syntax", "on 3.7"),
        ("xmltodict", "0.14.0", "0.14.2", "syntax", "f-string"),
        ("pypdf", "5.0.0", "5.0.1", "standard-library", "typing.Literal"),
    ],
)
def test_the_fault_is_found_and_its_mend_passes(tmp_path, name, broken, mended, rule, words):
    report = audit_wheel(download(tmp_path / "broken", f"{name}=={broken}"), AuditOptions())
    assert any(item.rule == rule and words in item.message for item in errors(report.findings))
    report = audit_wheel(download(tmp_path / "mended", f"{name}=={mended}"), AuditOptions())
    assert errors(report.findings) == []


def test_a_subpackage_that_vanished(tmp_path):
    baseline = download(tmp_path / "old", "tenacity==8.4.1")
    findings = check_size(
        download(tmp_path / "new", "tenacity==8.4.0"), limit=None, baseline=baseline
    )
    assert [item.rule for item in findings if "tenacity.asyncio " in item.message] == [
        "vanished-module"
    ]
