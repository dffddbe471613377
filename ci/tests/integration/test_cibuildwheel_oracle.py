"""tfci and cibuildwheel itself must read the same meaning from a table."""

import json
import shlex
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cibuildwheel_tables import as_toml, tables
from tfci.adopt import cibuildwheel
from tfci.adopt.cibuildwheel.selectors import identifier
from tfci.platforms import TARGETS

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.version_info < (3, 11), reason="cibuildwheel needs Python 3.11"),
]

# It answers each line of input, which names a build, for the project in its working folder.
ORACLE = """
import json, sys
from pathlib import Path
from cibuildwheel.options import CommandLineArguments, Options

for build in map(str.strip, sys.stdin):
    arguments = CommandLineArguments.defaults()
    arguments.package_dir = Path.cwd()
    options = Options("linux", arguments, env={}).build_options(build)
    print(json.dumps({
        "BUILD_BEFORE_ALL": options.before_all,
        "BUILD_BEFORE": options.before_build,
        "WHL_TEST_BEFORE": options.before_test,
        "WHL_TEST_COMMAND": options.test_command,
        "BUILD_ENVIRONMENT": " ".join(map(repr, options.environment.assignments)),
        "WHL_TEST_ENVIRONMENT": " ".join(map(repr, options.test_environment.assignments)),
        "BUILD_CONFIG_SETTINGS": options.config_settings,
        "WHL_TEST_REQUIRES": options.test_requires,
        "WHL_TEST_SOURCES": options.test_sources,
        "WHL_TEST_EXTRAS": options.test_extras.strip("[]").replace(",", " "),
        "BUILD_SKIP": "" if options.build_selector(build) else "1",
        "WHL_TEST_SKIP": "" if options.test_selector(build) else "1",
    }), flush=True)
"""


@pytest.fixture(scope="module")
def oracle(tmp_path_factory):
    root = tmp_path_factory.mktemp("oracle")
    subprocess.run([sys.executable, "-m", "venv", root / "venv"], check=True)
    python = root / "venv/bin/python"
    subprocess.run([python, "-m", "pip", "install", "-q", "cibuildwheel==4.4.0"], check=True)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([python, "-c", ORACLE], cwd=root, text=True, **pipes) as process:
        yield root, process


def as_config_settings(text):
    found = {}
    for word in shlex.split(text):
        key, _, value = word.partition("=")
        found.setdefault(key, []).append(value)
    return {key: values if len(values) > 1 else values[0] for key, values in found.items()}


@settings(max_examples=500)
@given(
    table=tables(),
    python=st.sampled_from(["3.10", "3.11", "3.12", "3.14t"]),
    target=st.sampled_from([TARGETS["linux_x86"], TARGETS["linux_arm64"]]),
)
def test_both_read_the_same(oracle, table, python, target):
    root, process = oracle
    (root / "pyproject.toml").write_text(as_toml(table))
    print(identifier(python, target), file=process.stdin, flush=True)
    theirs = json.loads(process.stdout.readline())

    values = cibuildwheel.read(root, python, target).values
    ours = dict.fromkeys(theirs, "")
    ours |= {name.removeprefix("TFCI_"): value.text for name, value in values.items()}
    ours["BUILD_CONFIG_SETTINGS"] = as_config_settings(ours["BUILD_CONFIG_SETTINGS"])
    for name in ("WHL_TEST_REQUIRES", "WHL_TEST_SOURCES"):
        ours[name] = shlex.split(ours[name])
    if not theirs["WHL_TEST_COMMAND"] and ours["WHL_TEST_SKIP"]:
        theirs["WHL_TEST_SKIP"] = "1"  # Without a command, cibuildwheel runs no tests either.
    assert ours == theirs
