"""Secrets that a build and its tests print reach no output, on either backend."""

import base64
import gzip
import json

import pytest

from made_up import MadeUp, scripted

SECRETS = {name: f"made-up-{name.lower()}-7f3a91c2-55d0e8b4-c41e9a70" for name in "ABCD"}
TEST = """
import base64, os

def test_prints_them():
    values = [os.environ[name] for name in "ABC"]
    print(values, base64.b64encode(f"ann:{values[0]}".encode()), "mode", os.environ["MODE"])
    assert values[1] == os.environ.get("EXPECTED", values[1])
"""


def expect_hidden(project, *results):
    """No output holds either end of a secret, or its base64."""
    texts = {"terminal": "".join(result.text for result in results).encode()}
    for path in filter(lambda path: path.is_file(), project.output.rglob("*")):
        data = path.read_bytes()
        texts[path] = gzip.decompress(data) if path.suffix == ".gz" else data
    login = base64.b64encode(f"ann:{SECRETS['A']}".encode())
    for part in (b"made-up-", b"c41e9a70", login[8:24]):
        assert not [name for name, data in texts.items() if part in data], part


def test_with_the_projects_own_backend(tmp_path):
    table = f"""
[tool.cibuildwheel]
environment = {{A = "{SECRETS["A"]}", MODE = "production"}}
environment-pass = ["B", "EXPECTED"]
test-environment = "C={SECRETS["C"]}"
"""
    files = scripted('echo "building with $A $B"') | {"tests/test_it.py": TEST}
    files["pyproject.toml"] += table
    project = MadeUp(tmp_path / "project", files)
    page = tmp_path / "summary.md"
    variables = {"B": SECRETS["B"], "GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": page}
    try:
        passed = project.tfci("wheel", "-v", **variables).expect(0, "building with *** ***")
        expect_hidden(project, passed)
        assert "TFCI_BUILD_ENVIRONMENT" not in project.receipt()["settings"]
        failed = project.tfci("wheel", "-v", EXPECTED="x", **variables)
        failed.expect(1, "['***', '***', '***']", "mode production")
        shown = [project.tfci(*words, **variables) for words in (["env"], ["wheel", "--dry-run"])]
        expect_hidden(project, failed, *shown)
        assert "made-up-" not in page.read_text()
    finally:
        project.close()


@pytest.mark.bazel
def test_with_bazel(tiny):
    tiny.append("tests/add_test.py", TEST)
    tiny.append(".bazelrc", "try-import %workspace%/logins.rc\n")
    tiny.write("logins.rc", f"test --test_env=C={SECRETS['C']} --test_env=MODE=production\n")
    options = ["--test_env", f"A={SECRETS['A']}", f"--test_env=B={SECRETS['B']}"]
    options += [f"--remote_header=Authorization=Bearer {SECRETS['D']}", "--test_env=EXPECTED=x"]
    failed = tiny.tfci("wheel", "-v", "--", *options, "--test_output=errors")
    failed.expect(1, "['***', '***', '***']", "mode production", "Bearer ***")
    expect_hidden(tiny, failed, tiny.tfci("wheel", "--dry-run", "--", *options).expect(0))
    profile = gzip.decompress((tiny.output / "profile.json.gz").read_bytes())
    assert json.loads(profile)["traceEvents"]
