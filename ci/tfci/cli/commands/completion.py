"""`tfci completion`: a script that completes tfci's commands and options."""

from __future__ import annotations

import argparse

from tfci.cli.context import Context

# zsh alone lets a script complete the value of an assignment.
_ZSH_ENV_NAMES = """
_tfci_env_names() {
  local -a names=(${(f)"$(tfci completion --env-names 2>/dev/null)"})
  (( $#names )) && _values -s , 'env file' $names
}
compdef _tfci_env_names -value-,TFCI,-default-
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", nargs="?", default="bash", choices=("bash", "zsh", "tcsh"))
    parser.add_argument("--env-names", action="store_true", help=argparse.SUPPRESS)
    parser.epilog = 'In ~/.bashrc: eval "$(tfci completion bash)"'


def run(args: argparse.Namespace, context: Context) -> int:
    if args.env_names:
        print(*context.project().env_names(), sep="\n")
        return 0
    context.need_packages()
    import shtab

    preamble = _ZSH_ENV_NAMES if args.shell == "zsh" else ""
    print(shtab.complete(args.build_whole_parser(), args.shell, preamble=preamble))
    return 0
