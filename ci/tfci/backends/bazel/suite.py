"""A filtered suite: asks Bazel what its configs and patterns stand for, and runs a selection."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from tfci.backends.bazel import events, filters, results
from tfci.backends.bazel.client import Client, with_options
from tfci.backends.bazel.invoke import explain_failure, run_bazel
from tfci.backends.bazel.query import query_command, rc_word, run_query, union
from tfci.base.errors import CheckError
from tfci.base.files import fingerprint, write_text
from tfci.base.text import count
from tfci.engine.command import RUN_FOLDER, Command, Ref, Word
from tfci.engine.keys import InputFile
from tfci.engine.record import LeftOut, TargetRecord
from tfci.engine.step import Work

_ROUND = {kind: Ref(f"{kind} filters", f"--test_{kind}_filters={{}}") for kind in filters.KINDS}
_TAGS = _ROUND["tag"]
_SELECTION = "tfci_selection"
_GPU_PLATFORM = re.compile(r"cuda|gpu|rocm")


@dataclass
class Selection:
    options: list[str]
    """Bazel's expansion of the command line."""
    filters: list[filters.Filter]
    matched: list[str]
    """The tests that the patterns stand for, before any filter."""
    left_out: dict[str, str] = field(default_factory=dict)
    """The reason for each label."""
    is_part: bool = False
    """Whether more than the filters narrowed it."""

    @property
    def selected(self) -> list[str]:
        return [label for label in self.matched if label not in self.left_out]

    def keep(self, labels: Sequence[str], reason: str) -> None:
        self.left_out |= dict.fromkeys(set(self.selected) - set(labels), reason)
        self.is_part = True


@dataclass(frozen=True)
class _KnownFilters:
    tags: str
    """One flag's value that stands for all the filters."""
    filters: str
    """The hash of those filters, as Bazel expanded them."""


@dataclass(frozen=True, kw_only=True)
class Suite:
    client: Client
    verb: str
    arguments: Sequence[Word]
    config: str = ""
    """The config, among `arguments`, whose selection the others narrow."""
    profile: str = "profile"
    env: Mapping[str, str] = field(default_factory=dict)

    @property
    def selecting(self) -> list[Command]:
        return [self._probe, self._filtered, self._query]

    @property
    def running(self) -> list[Command]:
        return [self._by_flag, self._by_file]

    def _command(self, *options: Word, startup: Sequence[Word] = (), when: str) -> Command:
        words = with_options(self.arguments, options)
        command = self.client.command(
            self.verb, words, profile=self.profile, startup=startup, env=self.env
        )
        return replace(command, when=when)

    def _loading(self, *options: Word, when: str) -> Command:
        loading = ["--noanalyze", "--build_tests_only", "--nokeep_going", "--bes_backend="]
        command = self._command(*options, *loading, when=when)
        # It builds nothing, so it gets no profile.
        words = [w for w in command.argv if not (isinstance(w, Ref) and w.name == RUN_FOLDER.name)]
        return replace(command, argv=words)

    @property
    def _probe(self) -> Command:
        probe = self._loading(*filters.NO_FILTERS, when="to expand the configs and patterns")
        return replace(probe, argv=filters.marked(probe.argv))

    @property
    def _filtered(self) -> Command:
        return self._loading(*_ROUND.values(), when="to learn which tests pass the filters")

    @property
    def _query(self) -> Command:
        option = "--noproto:rule_inputs_and_outputs"
        return query_command(
            self.client, option, env=self.env, when="to tell why a test is left out"
        )

    @property
    def _by_flag(self) -> Command:
        return self._command(_TAGS, when="if one flag can hold the selection")

    @property
    def _by_file(self) -> Command:
        startup = [self._rc_file.within("--bazelrc={}")]
        return self._command(f"--config={_SELECTION}", startup=startup, when="otherwise")

    @property
    def _rc_file(self) -> Ref:
        return RUN_FOLDER / f"{self.profile}-selection.bazelrc"

    def select(self, work: Work, *, survey: Sequence[str] = ()) -> Selection:
        """Apply the filters. Tests under the patterns `survey` are accounted for as well."""
        build, matched = self._load(work, self._probe)
        found = filters.read_filters(build.options, config=self.config, python=self.client.python)
        selection = Selection(build.options, found, sorted(matched))
        failed_in: dict[str, list[filters.Filter]] = {}
        for group in filters.rounds(found):
            for kind, option in _ROUND.items():
                work.provide(option, filters.value_of(kind, group))
            _, passing = self._load(work, self._filtered)
            failed_in = dict.fromkeys(matched - passing, group) | failed_in
        patterns = [*survey, *(pattern for pattern in build.patterns if pattern[0] != "-")]
        tests, _ = run_query(work, self._query, f"tests({union(patterns)})", build.options)
        for test in tests:
            if test.label not in matched:
                outside = f"not among the targets {' '.join(build.patterns)}"[:300]
                selection.left_out[test.label] = "tag manual" if "manual" in test.tags else outside
            elif test.label in failed_in:
                selection.left_out[test.label] = filters.reason(test, failed_in[test.label])
        if unknown := matched - {test.label for test in tests}:
            raise CheckError(f"`bazel query` does not know the test {min(unknown)}.")
        return selection

    def _load(self, work: Work, command: Command) -> tuple[events.Build, set[str]]:
        """Return Bazel's events, and the tests that it would run."""
        status, build = run_bazel(work, command)
        work.reproduce = ""
        if build.matched is None:
            raise explain_failure(work, status, build)
        work.log.say("That only loaded the targets: Bazel was not meant to build or run them.")
        work.log.forget_tail()
        return build, set(build.matched)

    def run(self, work: Work, selection: Selection) -> tuple[list[TargetRecord], events.Build]:
        """Test or build the selection, and raise unless all of it passed."""
        tags = None if selection.is_part else filters.as_tag_filter(selection.filters)
        if tags is not None:
            work.provide(_TAGS, tags)
        else:
            # Only in a config do patterns come after those of an earlier config.
            minus = [f"-{label}" for label in selection.matched if label in selection.left_out]
            words = [*filters.NO_FILTERS, "--", *minus]
            line = f"build:{_SELECTION} {' '.join(map(rc_word, words))}\n"
            write_text(Path(work.resolve(self._rc_file)), line)
        status, build = run_bazel(work, self._by_file if tags is None else self._by_flag)
        if self.verb == "build":
            if status != 0:
                raise explain_failure(work, status, build)
            work.account.note = f"{count(len(selection.selected), 'test')} built, and NOT run"
            return [], build
        records = results.take_results(work, self.client, status, build)
        handled = {t.label for t in build.targets.values() if t.selected or t.skipped}
        if selection.is_part and not records and handled.issuperset(selection.selected):
            leave_nothing(work, "Each test in this part of the suite is for another platform.")
            return records, build
        results.judge(work, self.client, status, records)
        wrong = set(selection.selected) - handled
        wrong |= {record.label for record in records} - set(selection.selected)
        if wrong:
            raise CheckError(
                f"Bazel did not run the tests that were selected: they differ in {min(wrong)}.",
                hint="Did a BUILD file or .bazelrc change meanwhile? Run again.",
            )
        if self._is_for_gpu(selection):
            results.judge_gpu(records, build)
        return records, build

    def run_whole(self, work: Work) -> tuple[list[TargetRecord], events.Build]:
        """Like `select` and `run`, but with one call of Bazel while the configs stay the same.

        The last run's filters are tried, and Bazel's events then show whether they still held.
        """
        question = (self._probe, InputFile(self.client.root / ".bazelrc"))
        if known := work.hint(question, _KnownFilters):
            work.provide(_TAGS, known.tags)
            status, build = run_bazel(work, self._by_flag)
            if fingerprint(filters.filter_words(build.options)[:-1]) == known.filters:
                records = results.take_results(work, self.client, status, build)
                results.judge(work, self.client, status, records)
                return records, build
        selection = self.select(work)
        tags = filters.as_tag_filter(selection.filters)
        if tags is not None and not self._is_for_gpu(selection):
            words = filters.filter_words(selection.options)[: -len(filters.NO_FILTERS)]
            work.leave_hint(question, _KnownFilters(tags, fingerprint(words)))
        if not selection.selected:
            raise results.nothing_matched()
        return self.run(work, selection)

    def _is_for_gpu(self, selection: Selection) -> bool:
        tags = [tag for each in selection.filters if each.kind == "tag" for tag in each.wanted]
        return bool(_GPU_PLATFORM.search(self.config)) or any(map(results.GPU_TAG.fullmatch, tags))


def record_left_out(work: Work, selection: Selection) -> None:
    reasons = sorted(selection.left_out.items())
    work.left_out += [LeftOut(label=label, reason=reason) for label, reason in reasons]


def leave_nothing(work: Work, why: str) -> None:
    work.account.note = "nothing to run"
    work.account.remarks.append(f"No test ran. {why}")
