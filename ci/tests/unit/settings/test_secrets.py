"""Where a run finds its secrets, and which settings it hands on and publishes."""

import pytest

from harness import Project, clean_environ
from tfci.cli.context import Context
from tfci.settings.published import published
from tfci.settings.variables import VARIABLES

SECRET = "made-up-7f3a91c2"


def load(root, files, *arguments, **exported):
    project = Project(root)
    for name, text in {"pyproject.toml": "", **files}.items():
        project.write(name, text.replace("SECRET!", SECRET))
    return Context(clean_environ(**exported), project.root, list(arguments)).settings()


@pytest.mark.parametrize(
    ("files", "exported"),
    [
        ({".bazelrc": "build:remote --remote_header x-client=SECRET! # A comment's end.\n"}, {}),
        ({".bazelrc": "\ufefftest \\\r\n --test_env=A=SECRET!\r\n"}, {}),
        ({".bazelrc": "test --test_env=PLAIN\n"}, {"PLAIN": SECRET}),
        (
            {
                ".bazelrc": "try-import %workspace%/gone\ntry-import '%workspace%/my rc'\n",
                "my rc": "import .bazelrc\nbuild --action_env=A=SECRET!\n",
            },
            {},
        ),
        ({"ci.rc": "build --repo_env=A=SECRET!"}, {"TFCI_BAZEL_BAZELRC_ARGS": "--bazelrc ci.rc"}),
        ({"vars": "# Ours\nA=SECRET!\n"}, {"TFCI_DOCKER_ARGS": "--env-file=vars"}),
        ({}, {"TFCI_BAZEL_COMMON_ARGS": "--test_env=$'A=made\\x2dup-7f3a91c2'"}),
        ({}, {"TFCI_PASS_ENV": "OTHER PLAIN", "PLAIN": SECRET}),
        ({}, {"TFCI_WHL_TEST_ENVIRONMENT": f"A=1 B='{SECRET}'"}),
        ({}, {"TFCI_BUILD_BEFORE": f"curl -H 'X-Client: {SECRET}' example.invalid"}),
        ({"pyproject.toml": '[tool.cibuildwheel]\nenvironment = {A = "SECRET!"}\n'}, {}),
        ({"pyproject.toml": '[tool.cibuildwheel]\nenvironment-pass = ["A"]\n'}, {"A": SECRET}),
        ({"mine": "export A=1 DB_PASS=SECRET!\n"}, {"TFCI": "./mine"}),
        ({"mine": "DB_PASS=\n"}, {"TFCI": "./mine", "DB_PASS": SECRET}),
    ],
)
def test_a_secret_is_known_wherever_it_is_given(tmp_path, files, exported):
    assert load(tmp_path, files, **exported).mask(f"got {SECRET}") == "got ***"


def test_a_value_that_is_handed_to_nothing_is_no_secret(tmp_path):
    files = {".bazelrc": "# test --test_env=PLAIN\nbuild --strip=never # --test_env=PLAIN\n"}
    assert load(tmp_path, files, PLAIN=SECRET).mask(SECRET) == SECRET
    assert load(tmp_path, files, "--", "--test_env=PLAIN", PLAIN=SECRET).mask(SECRET) == "***"


def test_the_name_of_a_package_is_no_secret(tmp_path):
    settings = load(tmp_path, {"src/demo_core/__init__.py": ""}, "--test_env=A=demo_core")
    assert settings.mask("demo_core-1.0.whl") == "demo_core-1.0.whl"


def test_a_secret_with_escapes_is_masked_as_written_and_as_bash_reads_it(tmp_path):
    written = r'A="made\$up\"7f3a"'
    mask = load(tmp_path, {}, TFCI_BUILD_ENVIRONMENT=written).mask
    assert (mask(written), mask('made$up"7f3a')) == ('A="***"', "***")


def test_the_build_loses_only_a_variable_that_is_a_secret_beyond_doubt(tmp_path):
    files = {"mine": "CACHE_KEY=linux-v2\nMODE=SECRET!\nGPG_PASSPHRASE=swordfish\n"}
    settings = load(tmp_path, files, "--test_env=MODE", TFCI="./mine")
    assert settings.harmless().keys() - VARIABLES.keys() == {"CACHE_KEY", "MODE"}


def test_an_option_before_the_dashes_is_refused_without_its_secret(tmp_path):
    result = Project(tmp_path).tfci("wheel", f"--test_env=A={SECRET}")
    assert SECRET not in result.expect(2, "unrecognized arguments: --test_env=A=***").text


def test_each_pythons_secrets_are_masked_in_the_one_run(tmp_path):
    project = Project(tmp_path, listing="")
    table = f'select = "cp312-*"\nenvironment = {{A = "{SECRET}"}}\nbefore-build = "true"\n'
    project.write("pyproject.toml", f"[[tool.cibuildwheel.overrides]]\n{table}")
    result = project.tfci("wheel", "--python", "3.11,3.12", "--dry-run")
    assert SECRET not in result.expect(0, 'A="***"').text


def test_no_command_option_path_or_address_is_published():
    listed = published({**dict.fromkeys(VARIABLES, "a"), "TFCI_OF_MY_OWN": "a"})
    assert {"TFCI_PYTHON_VERSION", "TFCI_WHL_SIZE_LIMIT", "TFCI_WHL_VERIFY_ENABLE"} <= listed.keys()
    free = ("ARGS", "ARG", "COMMAND", "CODE", "ENVIRONMENT", "URL", "URI", "DIR", "TOKEN", "OWN")
    assert not [name for name in listed if name.endswith(free)]
