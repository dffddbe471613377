"""The commands in the docs run, or at least parse. pages.py has the convention."""

import contextlib
import io
import re
import shlex

import pytest
import yaml

import pages
from harness import clean_environ
from support import REPO
from tfci.base.errors import UsageError
from tfci.cli.context import Context
from tfci.cli.main import COMMANDS, build_parser

TUTORIAL = REPO / "docs" / "tutorial.md"  # test_third_party.py runs it.
DRIVER = re.compile(r'--project "\$here/\.\." (.*) "\$@"')


def tfci_arguments(words):
    """Return what tfci itself would get from these words, or None if they do not start it."""
    if words[:1] in (["tfci"], ["ci/tfci.sh"]):
        return words[1:]
    if words and re.fullmatch(r"ci/\w+\.sh", words[0]):
        assert (REPO / words[0]).is_file(), f"there is no {words[0]}"
        if driver := DRIVER.search((REPO / words[0]).read_text()):
            return [*driver[1].split(), *words[1:]]
    return None


def simple_commands(line):
    lexer = shlex.shlex(re.sub(r'"\$\((.*)\)"', r"; \1", line), posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    commands = [[]]
    for word in lexer:
        if set(word) <= set(";&|<>()") and word:
            commands.append([])
        else:
            commands[-1].append(word)
    return commands


def check_line(line, root=REPO, cwd=REPO):
    for words in simple_commands(line):
        variables = {}
        while words and (words[0] in ("export", "env") or re.match(r"\w+=", words[0])):
            name, _, value = words.pop(0).partition("=")
            variables |= {name: value} if name.startswith("TFCI") else {}
        arguments = tfci_arguments(words)
        if "TFCI" in variables or (variables and arguments is not None):
            Context(clean_environ(**variables), cwd, project_dir=root).settings(complete=False)
        if arguments is not None:
            own = arguments[: arguments.index("--")] if "--" in arguments else arguments
            with contextlib.redirect_stderr(io.StringIO()) as said:
                try:
                    build_parser([word for word in own if word in COMMANDS]).parse_args(own)
                except SystemExit as exit:
                    assert not exit.code, f"{line}\n{said.getvalue()}"  # noqa: PT017


def check_mention(text):
    """A mention may leave arguments out, but its command and its options must exist."""
    words = [word for word in text.partition(" -- ")[0].split() if not re.match(r"TFCI\w*=", word)]
    command, *rest = tfci_arguments(words) or [""]
    if re.fullmatch(r"[a-z][a-z-]+", command):
        assert command in COMMANDS, text
        with contextlib.redirect_stdout(io.StringIO()) as said, pytest.raises(SystemExit):
            build_parser([command]).parse_args([command, "--help"])
        known = re.findall(r"--[\w-]+", said.getvalue())
        assert set(re.findall(r"(?<![\w=-])--[\w-]+", " ".join(rest))) <= set(known), text


@pytest.mark.parametrize("page", pages.PAGES, ids=lambda page: page.name)
def test_every_command_parses(page, tmp_path):
    for block in pages.blocks(page):
        if name := block.option("env"):
            (tmp_path / name).write_text(block.text)
        for line in block.text.splitlines():
            if re.search(r"\btfci\b|\bci/\w+\.sh|\bTFCI=", line):
                check_line(line, block.fixture or REPO, tmp_path)
    for text in pages.code_spans(page):
        check_mention(text)


@pytest.mark.parametrize(
    ("check", "line"),
    [
        (check_line, "cd x && tfci wheel --fast"),
        (check_line, 'eval "$(tfci completion fish2)"'),
        (check_line, "ci/wheel.sh extra"),
        (check_line, "ci/gone.sh"),
        (check_line, "export TFCI=py311,linux_x87"),
        (check_line, "TFCI_WHL_SIZE=1M tfci wheel"),
        (check_mention, "tfci weel"),
        (check_mention, "ci/wheel.sh --fast"),
    ],
)
def test_a_wrong_command_is_caught(check, line):
    with pytest.raises((AssertionError, UsageError)):
        check(line)


@pytest.mark.parametrize("page", pages.PAGES, ids=lambda page: page.name)
def test_every_link_and_image_exists(page):
    assert pages.dead_links(page) == []


def test_a_dead_link_or_image_is_caught(tmp_path):
    page = tmp_path / "a page.md"
    page.write_text(
        "[self](a%20page.md#x) [up](#x) [web](https://example.invalid/x) ![image](gone.png)\n\n"
        "| In a table |\n|---|\n| [link](docs/gone.md#x) |\n"
    )
    assert pages.dead_links(page) == ["gone.png", "docs/gone.md"]


def pages_that_run():
    for page in pages.PAGES:
        marks = {mark for block in pages.blocks(page) for mark in block.marks}
        if "run" in marks and page != TUTORIAL:
            slow = [pytest.mark.slow] if "slow" in marks else []
            yield pytest.param(page, id=page.name, marks=slow)


@pytest.mark.parametrize("page", list(pages_that_run()))
def test_the_marked_blocks_run(page, tmp_path):
    pages.run_page(page, tmp_path).expect(0)


def test_a_failing_block_fails_its_page(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("```sh run\ntfci weel\n```\n\n```sh run\ntrue\n```\n")
    pages.run_page(page, tmp_path).expect(2, "no command")


def test_the_workflow_calls_drivers_that_exist():
    job = yaml.safe_load((REPO / ".github" / "workflows" / "ci.yml").read_text())["jobs"]["driver"]
    matrix = job["strategy"]["matrix"]
    rows = [{"driver": d, "python": p} for d in matrix["driver"] for p in matrix["python"]]
    (command,) = (step["run"] for step in job["steps"] if "run" in step)
    for row in [*rows, *matrix["include"]]:
        line = f"TFCI={job['env']['TFCI']} {command}".replace("$DRIVER", job["env"]["DRIVER"])
        check_line(re.sub(r"\$\{\{ matrix\.(\w+) }}", r"{\1}", line).format(**row))
