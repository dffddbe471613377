"""twine's trusted publishing, against a stand-in on loopback for PyPI's and GitHub's endpoints."""

import json
import os
import time

import pytest
import twine.utils

from indexes import PASSWORD, answer, serving_pypiserver
from output_folders import build, build_sdist, contents, final, upload
from publisher import LIFETIME, attested, publishing, write_signer


@pytest.fixture(scope="module")
def behind(tmp_path_factory):
    with serving_pypiserver(tmp_path_factory.mktemp("pypiserver")) as server:
        yield server


@pytest.fixture
def index(behind, tmp_path, monkeypatch):
    port, packages = behind
    for path in packages.iterdir():
        path.unlink()
    for python in ("cp310", "cp311", "cp312"):
        build(tmp_path / "out", python)
    with publishing(port, packages) as index:
        now, url = time.time, index.login["TFCI_ARTIFACT_FINAL_PYPI_URL"]
        monkeypatch.setattr(time, "time", lambda: now() + index.skipped)
        monkeypatch.setattr(twine.utils, "TEST_REPOSITORY", url)  # It mints for no other index.
        yield index


def test_a_dry_run_mints_no_token(tmp_path, index):
    result = index.upload(tmp_path, "--dry-run")
    assert (result.status, result.output.count("would send"), index.tokens) == (0, 3, {})


def test_a_token_is_renewed_before_it_expires(tmp_path, index):
    index.durations = [60, LIFETIME - 120]
    result = index.upload(tmp_path, TFCI_UPLOAD_RETRIES=0)
    assert (result.status, len(contents(index.packages))) == (0, 3), result.output
    assert index.used == ["minted-secret-0", "minted-secret-0", "minted-secret-1"]


def test_a_file_is_sent_again_if_its_token_expired_on_the_way(tmp_path, index):
    index.durations = [LIFETIME + 1, LIFETIME + 1]
    result = index.upload(tmp_path)
    assert (result.status, len(contents(index.packages))) == (0, 3), result.output
    assert result.output.count("Invalid API Token: *** is expired") == 2


def test_a_refusal_to_mint_is_quoted(tmp_path, index):
    errors = [{"code": "invalid-publisher", "description": "No publisher has these claims."}]
    index.refusal = answer(422, json.dumps({"errors": errors}).encode())
    result = index.upload(tmp_path)
    assert (result.status, "No publisher has these claims." in result.output) == (2, True)
    assert "trusted publisher" in result.output


def path_with_signer(tmp_path, **options):
    return f"{write_signer(tmp_path / 'bin', **options)}:{os.environ['PATH']}"


def test_each_file_that_is_sent_has_its_own_attestation(tmp_path, index):
    sdist = build_sdist(tmp_path / "out")
    before = contents(tmp_path / "out")
    there, *wheels = sorted(name for name in before if name.endswith(".whl"))
    (index.packages / there).write_bytes(before[there])
    for _ in range(2):  # The second time, there is nothing to sign.
        result = index.upload(tmp_path, "--attest", PATH=path_with_signer(tmp_path))
        assert (result.status, attested(index)) == (0, [*wheels, sdist.name]), result.output
    assert contents(tmp_path / "out") == before


def test_no_destination_gets_a_file_if_signing_fails(tmp_path, index):
    path = path_with_signer(tmp_path, fails=True)
    assert index.upload(tmp_path, "--attest", "--dry-run", PATH=path).status == 0
    result = index.upload(tmp_path, "--attest", PATH=path, **final())
    assert (result.status, "Failed to detect identity" in result.output) == (3, True)
    assert (index.forms, list(tmp_path.glob("final/*/*"))) == ([], [])


def test_attestations_need_the_signer_trusted_publishing_and_an_index(tmp_path, index):
    result = index.upload(tmp_path, "--attest", PATH="/usr/bin:/bin")
    assert (result.status, "pipx install pypi-attestations" in result.output) == (3, True)
    path = path_with_signer(tmp_path)
    result = index.upload(tmp_path, "--attest", PATH=path, TFCI_ARTIFACT_FINAL_PYPI_TOKEN=PASSWORD)
    assert (result.status, "needs trusted publishing" in result.output) == (2, True)
    result = upload(tmp_path, "out", "--attest", **final())
    assert (result.status, "is for a package index" in result.output) == (2, True)
    assert (index.forms, index.tokens) == ([], {})
