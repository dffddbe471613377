import json
import shlex
import shutil
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness import Project, clean_environ
from support import REPO
from tfci.base.errors import UsageError
from tfci.cli.context import Context
from tfci.settings.project import find_project
from tfci.settings.resolve import resolve
from tfci.settings.words import split_words

BASE = "py311,linux_x86"


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path / "my project", listing=BASE)
    shutil.copytree(REPO / "envs", project.root / "envs")
    project.write("envs/ci_default", "")
    return project


def load(project, listing=BASE, **exported):
    environ = clean_environ(TFCI=listing, **exported)
    return Context(environ, project.root).settings()


def refusal(project, listing=BASE, **exported):
    with pytest.raises(UsageError) as caught:
        load(project, listing, **exported)
    return f"{caught.value.message}\n{caught.value.hint}"


def test_each_value_has_the_file_and_line_that_set_it(project):
    project.write(
        "envs/mine", '# A comment\n\nTFCI_WHL_SIZE_LIMIT=3M\nTFCI_WHL_IMPORT_CODE="\na\nb"\n'
    )
    result = project.tfci("env", "--json", TFCI=f"{BASE},mine", TFCI_LIB_SUFFIX="-x").expect(0)
    variables = json.loads(result.stdout)["variables"]
    shown = {name: (entry["value"], entry["origin"]) for name, entry in variables.items()}
    assert shown["TFCI_PYTHON_VERSION"] == ("3.11", "envs/py311:1")
    assert shown["TFCI_WHL_SIZE_LIMIT"] == ("3M", "envs/mine:3")
    assert shown["TFCI_WHL_IMPORT_CODE"] == ("\na\nb", "envs/mine:4")
    assert shown["TFCI_LIB_SUFFIX"] == ("-x", "exported")
    assert shown["TFCI_WHL_AUDIT_ENABLE"] == ("1", "default")
    assert "# envs/mine:3" in project.tfci("env", TFCI=f"{BASE},mine").stdout


def test_an_exported_value_wins_in_derived_values_too(project):
    loaded = load(
        project, f"{BASE},disk_cache", TFCI_PYTHON_VERSION="3.13", TFCI_OUTPUT_DIR="/o ut's"
    )
    words = loaded.bazel.common_args
    assert "--repo_env=HERMETIC_PYTHON_VERSION=3.13" in words
    assert "--disk_cache=/o ut's/cache" in words
    assert loaded.values["TFCI_PYTHON_VERSION"].overrides == "envs/py311:1"


def test_files_are_named_or_given_by_path_and_the_last_wins(project, tmp_path):
    first = project.write("else where/a.env", "TFCI_WHL_SIZE_LIMIT=1M")
    project.write("b.env", "TFCI_WHL_SIZE_LIMIT=2M")
    loaded = load(project, f" py311 linux_x86,,{first},./b.env")
    assert loaded.gates.size_limit == 2 << 20
    assert "has no effect" in loaded.warnings[0]


def test_files_see_the_callers_variables_and_may_source_others(project):
    project.write(
        "envs/linux_mine",
        'source envs/linux_x86\n. "$(dirname "${BASH_SOURCE[0]}")/part"\n'
        'if [[ $WHO == me ]]; then\n  declare -x TFCI_LIB_SUFFIX="-$WHO"\nfi\n[[ -n "" ]] && A=1',
    )
    project.write("envs/part", "TFCI_BAZEL_JOBS=3\r\n")
    loaded = load(project, "py311,linux_mine", WHO="me")
    assert loaded.values["TFCI_LIB_SUFFIX"][:2] == ("-me", "envs/linux_mine:4")
    assert loaded.values["TFCI_BAZEL_JOBS"][:2] == ("3", "envs/part:1")
    assert loaded.values["TFCI_WHL_AUDIT_PLAT"].origin.startswith("envs/linux_x86:")


@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
@pytest.mark.parametrize(
    ("start", "newline"), [("\ufeff", "\n"), ("", "\r\n"), ("\ufeff", "\r\n"), ("", "\r")]
)
def test_files_as_editors_save_them_give_the_same_values(project, start, newline, locale):
    clean = load(project, f"{BASE},disk_cache").values
    for path in (project.root / "envs").iterdir():
        path.write_bytes((start + path.read_text().replace("\n", newline)).encode())
    assert load(project, f"{BASE},disk_cache", LC_ALL=locale).values == clean


@pytest.mark.parametrize(
    ("content", "phrases"),
    [
        ("\nTFCI_WHL_SIZE_LIMT=1M", ["envs/mine:2", "Did you mean TFCI_WHL_SIZE_LIMIT?"]),
        ("TFIC_WHL_SIZE_LIMIT=1M", ["envs/mine:1", "Did you mean TFCI_WHL_SIZE_LIMIT?"]),
        ("tfci_whl_size_limit=1M", ["envs/mine:1", "Did you mean TFCI_WHL_SIZE_LIMIT?"]),
        ("WHL_SIZE_LIMIT=1M", ["envs/mine:1", "Did you mean TFCI_WHL_SIZE_LIMIT?"]),
        (
            "TFCI_LIB_SUFFIX=$TFCI_PYTHON_VERISON",
            ["envs/mine:1", "Did you mean TFCI_PYTHON_VERSION?"],
        ),
        ("A=1\nif true; then\nB=2", ["envs/mine:", "syntax error", "closed"]),
        ('A=1\nB="open', ["envs/mine:2", "unexpected EOF"]),
        ("A=1\nfi", ["envs/mine:2", "syntax error"]),
        ("TFCI_BAZEL_JOBS = 2", ["envs/mine:1", "no blank around"]),
        ("echo Not here\nexit 1", ["envs/mine:2", "Not here"]),
        ("exit 0", ["envs/mine:1", "stopped"]),
        ("false\nA=1", ["envs/mine:1", "stopped at `false`"]),
        ("source envs/linux_x68", ["envs/mine:1", "Did you mean linux_x86?"]),
        ("source envs/mine", ["16 levels"]),
        pytest.param("#" * 70000, ["64 KiB"], id="large"),
        pytest.param("A=1".encode("utf-16"), ["UTF-8"], id="utf-16"),
        ("TFCI_WHL_SIZE_LIMIT=240MX", ["envs/mine:1", "'240MX' is not a size", "240M"]),
        ("TFCI_WHL_SIZE_LIMIT=240", ["envs/mine:1", "'240' is not a size", "240M"]),
        ("TFCI_WHL_AUDIT_ENABLE=true", ["envs/mine:1", "TFCI_WHL_AUDIT_ENABLE=1"]),
        ("TFCI_DOCKER_ENABLE=no", ["envs/mine:1", "TFCI_DOCKER_ENABLE=0"]),
        ("TFCI_DOCKER_ENGINE=podmann", ["Did you mean podman?"]),
        ("TFCI_STEP_TIMEOUT=10", ["not a duration"]),
        ("TFCI_WHL_AUDIT_WAIVE=no-such", ["envs/mine:1", "no audit rule"]),
        ('TFCI_DOCKER_ARGS="-e \'open"', ["Close the quote"]),
        ("TFCI_WHL_SIZE_LIMIT=", ["TFCI_WHL_SIZE_LIMIT is empty (envs/mine:1)"]),
        ("TFCI_WHL_AUDIT_PLAT=", ["TFCI_WHL_AUDIT_PLAT is empty"]),
        ("TFCI_WHL_AUDIT_ENABLE=$AUDIT", ["envs/mine:1", "only because $AUDIT is not set"]),
        ("TFCI_OUTPUT_DIR=.", ["folder of its own"]),
        (
            "TFCI_RELEASE_ENABLE=1\nTFCI_WHL_AUDIT_ENABLE=0",
            ["envs/mine:2", "release needs every gate"],
        ),
    ],
)
def test_a_mistake_is_refused_with_its_place_and_a_fix(project, content, phrases):
    project.write("envs/mine", content)
    said = refusal(project, f"{BASE},mine")
    for phrase in phrases:
        assert phrase in said


@pytest.mark.parametrize(
    ("listing", "phrases"),
    [
        ("py311,linux_x68", ["'linux_x68'", "Did you mean linux_x86?"]),
        ("linux_x86", ["no Python", f"TFCI={BASE}"]),
        ("py312,no_docker", ["no platform", "TFCI=py312,linux_x86,no_docker"]),
        ("linux_x86,py311", ["envs/linux_x86:2", f"TFCI={BASE}"]),
        ("py311,disk_cache,linux_x86", ["envs/disk_cache:2", f"TFCI={BASE},disk_cache"]),
        ("no_docker,py311,linux_x86", ["envs/no_docker:2", f"TFCI={BASE},no_docker"]),
        ("py310,linux_x86,py311", ["Name one Python"]),
        (f"{BASE},disk_cache,elsewhere", [f"TFCI={BASE},elsewhere,disk_cache"]),
    ],
)
def test_a_bad_list_is_refused_with_a_line_that_works(project, listing, phrases):
    project.write("envs/elsewhere", "TFCI_OUTPUT_DIR=out")
    said = refusal(project, listing)
    for phrase in phrases:
        assert phrase in said


def test_a_misspelt_export_is_refused(project):
    assert "exported: TFCI_DOCKER_ENABLED" in refusal(project, TFCI_DOCKER_ENABLED="0")


def test_without_tfci_the_exports_may_say_it_all(project):
    exported = {
        "TFCI_PYTHON_VERSION": "3.12",
        "TFCI_BAZEL_TARGET_SELECTING_CONFIG_PREFIX": "linux_cpu",
        "TFCI_WHL_AUDIT_PLAT": "manylinux2014_x86_64",
    }
    assert load(project, "", **exported).gates.size


@pytest.mark.parametrize("listing", [None, "py311,linux_x68"])
def test_a_driver_refuses_before_it_installs_anything(tmp_path, listing):
    driver = Project(tmp_path, program=[REPO / "ci" / "wheel.sh"])
    result = driver.tfci(TFCI=listing, TFCI_CACHE_DIR=tmp_path / "cache")
    result.expect(2, "py314", "no_docker", "linux_x86")
    assert not (tmp_path / "cache").exists()


def test_secrets_are_masked_in_values_and_in_errors(project):
    secrets = {
        "TFCI_ARTIFACT_FINAL_PYPI_TOKEN": "planted-one",
        "TFCI_CONDA_CHANNEL": "https://me:planted-two@localhost/channel",
        "TFCI_ARTIFACT_FINAL_PYPI_ARGS": "--password planted-three",
    }
    project.write("envs/broken", "TFCI_DOCKER_ARGS=-eAPI_TOKEN=planted-four )")
    runs = [
        project.tfci("env", **secrets).expect(0, "***"),
        project.tfci("env", "--json", **secrets).expect(0),
        project.tfci("env", TFCI_DOCKER_ARGS="-e API_TOKEN=planted-five '").expect(2),
        project.tfci("env", TFCI=f"{BASE},broken").expect(2),
    ]
    assert not [run.text for run in runs if "planted" in run.text]


TEXT = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\r"), max_size=20)


@given(st.lists(TEXT, max_size=5))
def test_quoted_words_come_back(words):
    assert split_words(shlex.join(words)) == words


@settings(max_examples=40)
@given(st.lists(TEXT, min_size=1, max_size=5), st.sampled_from(["C", "C.UTF-8"]))
def test_words_that_bash_quoted_come_back(words, locale):
    command = ["bash", "-c", 'printf "%q " "$@"', "bash", *words]
    assert split_words(subprocess.check_output(command, env={"LC_ALL": locale}).decode()) == words


@settings(max_examples=25)
@given(TEXT)
def test_any_text_survives_an_env_file(tmp_path_factory, text):
    project = Project(tmp_path_factory.mktemp("text"))
    project.write("envs/ci_default", f"TFCI_LIB_SUFFIX={shlex.quote(text)}\n")
    loaded = resolve(find_project(project.root), clean_environ(), project.root, complete=False)
    assert loaded.values["TFCI_LIB_SUFFIX"][:2] == (text, "envs/ci_default:1")


def test_the_reference_page_is_current():
    script = REPO / "ci" / "settings_page.py"
    page = subprocess.check_output([sys.executable, script], text=True)
    assert page == (REPO / "docs" / "variables.md").read_text(), f"Run {script} > docs/variables.md"


def test_the_toolkit_does_not_name_the_framework():
    files = [p for p in (REPO / "ci" / "tfci").rglob("*") if p.is_file() and p.suffix != ".pyc"]
    named = [p for p in files if "tensorflow" in p.read_text().lower().replace("libtensorflow", "")]
    assert not named
