"""The completion script, in a real bash."""

import subprocess

import pytest

COMPLETE = """
source "$1"; shift
COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); COMP_LINE="$*"; COMP_POINT=${#COMP_LINE}
read -r -a registered < <(complete -p tfci)
"${registered[-2]}"
printf '%s\n' "${COMPREPLY[@]}"
"""


def test_bash_completes_commands_options_and_choices(fresh):
    script = fresh.write("tfci.bash", fresh.tfci("completion", "bash").expect(0).stdout)
    for typed, offered in {
        "tfci wh": ["wheel"],
        "tfci wheel --dr": ["--dry-run"],
        "tfci init --c": ["--cuda"],
        "tfci completion z": ["zsh"],
    }.items():
        command = ["bash", "-c", COMPLETE, "bash", script, *typed.split()]
        assert subprocess.check_output(command, text=True).split() == offered


@pytest.mark.parametrize("shell", ["zsh", "tcsh"])
def test_other_shells_get_a_script(fresh, shell):
    fresh.tfci("completion", shell).expect(0, "libtensorflow", "dry-run")


def test_env_names_come_from_the_project(fresh):
    fresh.write("envs/mine", "")
    names = fresh.tfci("completion", "--env-names", cwd=fresh.root / "tests").stdout.split()
    assert {"mine", "py311", "linux_x86"} <= set(names)
    assert "ci_default" not in names
