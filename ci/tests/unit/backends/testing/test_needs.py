"""Which packages the tests get, and which command they run by default."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfci.backends.testing import default_command
from tfci.backends.testing.needs import Needs
from tfci.backends.testing.pytest_config import needed_plugins
from tfci.base.errors import UsageError

LISTED = """\
# For the tests.
-r more.txt
-c pins.txt
-e .[fast, gpu]
--extra-index-url https://index.example/simple
Some_Package==1.0 \\
    --hash=sha256:aa \\
    --hash=sha256:bb  # via other
tomli; python_version < "3.11"
"""


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "words", [["-r", "my needs/test.txt"], ["--requirement={project}/my needs/test.txt"]]
)
def test_requirements_files_are_read_as_pip_reads_them(tmp_path, words, encoding):
    listed = LISTED.replace("\n", "\r\n").encode(encoding)
    write(tmp_path / "my needs", {"test.txt": listed, "more.txt": "more", "pins.txt": "more<2"})
    needs = Needs()
    needs.add_arguments(["pytest >= 8", *words, "--pre"], tmp_path)
    assert needs == Needs(
        requirements=["pytest >= 8", "more", "Some_Package==1.0", 'tomli; python_version < "3.11"'],
        constraints=["more<2"],
        extras=["fast", "gpu"],
        options=["--extra-index-url https://index.example/simple", "--pre"],
        hashes={"some-package": ["aa", "bb"]},
    )


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["-r", "absent.txt"], "absent.txt, which is not among the project's sources"),
        (["-rloop.txt"], "loop.txt, which includes itself"),
        (["pytest>="], "TFCI_WHL_TEST_REQUIRES: 'pytest>=' is not a requirement"),
        (["-r", "folder.txt"], "folder.txt: '-e plugins/one' is not a requirement"),
    ],
)
def test_requirements_that_cannot_be_met_are_refused(tmp_path, words, cause):
    write(tmp_path, {"loop.txt": "-r loop.txt", "folder.txt": "-e plugins/one"})
    with pytest.raises(UsageError, match=cause):
        Needs().add_arguments(words, tmp_path)


PIECES = ["-r", "-c", "-e", ".", "[", "]", "a", "=", " ", "\n", "\\", "#", "--hash=sha256:", "\0"]


@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_any_requirements_file_gives_requirements_or_a_usage_error(tmp_path_factory, text):
    from packaging.requirements import Requirement

    needs = Needs()
    try:
        needs.add_arguments(["-r", "a"], write(tmp_path_factory.getbasetemp() / "any", {"a": text}))
    except UsageError:
        return
    assert all(Requirement(line).name for line in needs.requirements)


GROUPS = """
[dependency-groups]
Unit_Tests = ["pytest", { include-group = "base" }]
base = ["numpy>=2"]
loop = [{ include-group = "loop" }]
wrong = ["not a requirement"]
"""


def test_groups_include_each_other(tmp_path):
    needs = Needs()
    needs.add_groups(["unit-tests"], write(tmp_path, {"pyproject.toml": GROUPS}))
    assert needs.requirements == ["pytest", "numpy>=2"]


@pytest.mark.parametrize(
    ("group", "cause"), [("bsae", "does not have"), ("loop", "Cyclic"), ("wrong", "cannot be read")]
)
def test_a_broken_group_is_refused(tmp_path, group, cause):
    with pytest.raises(UsageError, match=cause):
        Needs().add_groups([group], write(tmp_path, {"pyproject.toml": GROUPS}))


@pytest.mark.parametrize(
    ("files", "plugins"),
    [
        ({"pytest.ini": "[pytest]\naddopts =\n  # -n 2\n  -p pytest_cov\n  -ra"}, ["pytest-cov"]),
        ({"tox.ini": "[tox]", "setup.cfg": "[tool:pytest]\naddopts = -nauto"}, ["pytest-xdist"]),
        (
            {"pyproject.toml": "[tool.pytest.ini_options]\nrequired_plugins = ['pytest-x>=2']"},
            ["pytest-x>=2"],
        ),
        ({"pyproject.toml": "[tool.pytest]\naddopts = ['--cov=demo']"}, ["pytest-cov"]),
        ({"pytest.ini": "[pytest]\naddopts = -p pytest_anybodys --covert"}, []),
        ({"pytest.ini": "no section"}, []),
    ],
)
def test_the_plugins_that_pytests_settings_need(tmp_path, files, plugins):
    assert needed_plugins(write(tmp_path, files)) == plugins


@pytest.mark.parametrize(
    ("files", "folders"),
    [
        (["tests/deep/test_a.py"], "tests"),
        (["tests/data.txt", "test/a_test.py"], "test"),
        (["tests/test_a.py", "test/test_b.py"], "test tests"),
        (["src/a/tests/b/test_c.py", "test_d.py", "examples/test_e.py"], "src/a/tests test_d.py"),
        (["tests/__init__.py", "tests/test_a.cc", "test"], ""),
    ],
)
def test_the_default_command_needs_a_folder_with_test_files(tmp_path, files, folders):
    command = default_command(write(tmp_path, dict.fromkeys(files, "")), {})
    assert command == (folders and f"cd {{project}} && python -m pytest {folders}")
