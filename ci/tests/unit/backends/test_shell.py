import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tfci.backends.shell import shell_command


def run(text, value="/a b", assignments=""):
    command = shell_command(text, {"project": value}, cwd="/", env={}, assignments=assignments)
    return subprocess.run(command.argv, env=command.env, capture_output=True, text=True)


@pytest.mark.parametrize(
    "word",
    [
        "{project}",
        '"{project}"',
        "'{project}'",
        '"$(printf %s {project})"',
        """"$(printf %s '{project}')\"""",
        "$(: \\' \"'\")''{project}",
    ],
)
@settings(max_examples=8)
@given(st.text(" '\"\\$`*;#(){}a", min_size=1))
def test_a_placeholder_is_one_word_within_any_quotes(word, value):
    assert run(f"# It's a comment.\nprintf '[%s]' {word}/x", value).stdout == f"[{value}/x]"


def test_other_braces_keep_their_meaning():
    assert run("project=own; echo ${project} {a,b} {other} \\{project}").stdout == (
        "own a b {other} {project}\n"
    )


@pytest.mark.parametrize("text", ["false; true", "false | true", "false && true", "false\ntrue"])
def test_no_parts_failure_is_lost(text):
    assert run(text).returncode == 1


def test_assignments_are_expanded_and_exported():
    done = run("bash -c 'echo $B'", assignments='A=$(echo 1) B="$A {project}"')
    assert done.stdout == "1 /a b\n"
