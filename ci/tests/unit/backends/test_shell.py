import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tfci.backends.shell import shell_command, with_every_failure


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


@pytest.mark.parametrize(
    "text",
    [
        "false && true; true",
        "false && true\ntrue",
        "false &&\n  true # It's a && b; c\n\ntrue",
        "true && \\\n  false && true; true",
        "false && for a in 1 2; do :; done; true",
        "for a in 1; do false && true; :; done",
        "(false && true; true)",
        "false && if true; then :; fi; true",
        'false && echo "$(echo ";")" ${a:-;} `:;` 2>&1; true',
        "cat <<'END'\n(\nEND\nfalse && true; true",
    ],
)
def test_a_list_that_fails_early_stops_the_tests(text):
    assert run(with_every_failure(text)).returncode == 1


@pytest.mark.parametrize(
    "text",
    [
        "false && echo a || echo b; echo c",
        "if false && true; then echo a; else echo b; fi",
        "while false && true\ndo :; done; echo a",
        "true && case a in a) true && echo a;; (b) echo b;; esac; echo c",
        "true && for ((i = 0; i < 2 && 1; i++)); do echo $i; done",
        "[[ a &&\n b ]]; echo 'a && b; c' \"a && b; c\" a\\;b",
        "true && cat <<-END\na && b; c\n\tEND\necho d",
        "true && f() { false && true; }; if f; then echo a; fi",
        "true && a=(1\n2); echo ${a[1]}",
        "true && f()\n{ echo a; }; f",
        "true && echo a & wait; echo {project}",
    ],
)
def test_all_else_keeps_the_meaning_that_it_has_in_bash(text):
    done = run(with_every_failure(text))
    assert (done.returncode, done.stdout, done.stderr) == (0, run(text).stdout, "")


@settings(max_examples=25)
@given(st.lists(st.lists(st.booleans(), min_size=1, max_size=3), min_size=1, max_size=3), st.data())
def test_a_command_passes_only_if_each_part_does(lists, data):
    def join(parts, joints):
        return "".join(part + data.draw(st.sampled_from(joints)) for part in parts[:-1]) + parts[-1]

    lines = [join([str(ok).lower() for ok in each], [" && ", "&&\n", " | "]) for each in lists]
    done = run(with_every_failure(join(lines, ["; ", "\n"])))
    assert done.returncode == (0 if all(map(all, lists)) else 1)
