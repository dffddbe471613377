"""The options that Bazel gets from outside the commit, and which of them may narrow the tests."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Sequence

from tfci.backends.bazel import rc
from tfci.backends.bazel.workspace import Workspace
from tfci.base.secret_signs import is_login
from tfci.engine.record import Weakening, WeakeningKind
from tfci.settings.departures import departures
from tfci.settings.variables import Bazel, Wheel
from tfci.source.watch import Watch

# Bazel has a thousand options, and a project may define more. So these are the ones that are known
# to leave every test in place, and any other counts as one that might not.
_KEEPS_TESTS = re.compile(
    r"""-[cjks] | --(no)?(
        # How fast, where, and with which caches.
        jobs | local_\w+ | \w*_resources | keep_going | \w*strategy\w* | \w*sandbox\w* | worker_\w+
        | (experimental_|incompatible_)?(remote|disk_cache|repository|google|tls|grpc)\w* | distdir
        | credential_helper\w* | cache_test_results | fetch | output_\w+ | host_jvm_args | batch
        | max_idle_secs | bazelrc | \w+_cpu_scheduling | io_nice_level
        # What is shown.
        | verbose_\w+ | subcommands | announce_rc | color | curses | show_\w+ | ui_\w+ | \w*profile
        | bes_\w+ | build_event_\w+ | build_metadata | execution_log_\w+ | explain | progress_\w+
        | test_output | test_summary | test_verbose_timeout_warnings | \w*symlink\w* | tool_tag
        # How the code is compiled.
        | (host_|per_file_)?(c|cxx|conly|link|strip)opt | compilation_mode | strip | stamp | features
        | force_pic | embed_label | workspace_status_command | (host_)?action_env | repo_env
        # How patient the tests are. A pass on a retry is told of by itself.
        | test_timeout | test_tmpdir | test_keep_going | flaky_test_attempts | runs_per_test
    )""",
    re.VERBOSE,
)
_SETTINGS = (Bazel.startup_args, Bazel.common_args, Wheel.base_args, Wheel.name_args)


def of_options(workspace: Workspace, watch: Watch) -> Iterator[Weakening]:
    layout, settings = workspace.layout, workspace.layout.settings
    lines = rc.read_all(layout.root, layout.home, settings.bazel.startup_args)

    def judge(kind: WeakeningKind, where: str, options: Sequence[str]) -> Weakening:
        meant = (each for option in options for each in rc.expanded(option, lines))
        detail = f"{where}: {shlex.join(options)}"
        return Weakening(kind=kind, detail=detail, narrows=any(map(may_narrow, meant)))

    if workspace.arguments:
        yield judge("arguments", "After --", rc.options(workspace.arguments))
    for variable in _SETTINGS:
        for place, before, after in departures(settings, variable, is_committed=watch.holds):
            known = rc.options(variable.parse(before, settings.project))
            given = rc.options(variable.parse(after, settings.project))
            if added := [option for option in given if option not in known]:
                yield judge("setting", f"{variable} ({place})", added)
    for file in dict.fromkeys(line.file for line in lines if not watch.holds(line.file)):
        watch.follow(file)
        own = [line for line in lines if line.file == file and rc.applies(line)]
        options = [
            o for line in own if _is_used(line, lines, workspace) for o in rc.options(line.words)
        ]
        yield judge(
            "rc-file", f"{settings.project.show(file)}, which is not in the commit", options
        )
    # An env file of the commit may be meant for a quick look, and be named by mistake.
    given = rc.options([*settings.bazel.common_args, *settings.wheel.base_args])
    if filters := [option for option in given if re.match(r"--test_filter=.", option)]:
        yield judge("setting", "The settings filter the tests", filters)


def may_narrow(option: str) -> bool:
    name, _, value = option.partition("=")
    if name == "--test_env":  # A test may skip by a variable, but a login only lets more run.
        return not is_login(value.partition("=")[0])
    return not _KEEPS_TESTS.fullmatch(name)


def _is_used(line: rc.Line, lines: Sequence[rc.Line], workspace: Workspace) -> bool:
    """A config counts if anything names it, or if it may be one that tfci or Bazel chooses."""
    settings = workspace.layout.settings
    if not line.config or line.config.startswith((settings.bazel.config_prefix, "linux")):
        return True
    given = [*settings.bazel.common_args, *settings.wheel.base_args, *workspace.arguments]
    named = [rc.options(given), *(rc.options(each.words) for each in lines)]
    return any(f"--config={line.config}" in options for options in named)
