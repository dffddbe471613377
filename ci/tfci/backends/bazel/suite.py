"""A filtered suite: asks Bazel what its configs and patterns stand for, and runs a selection."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from tfci.backends.bazel import events, filters, results
from tfci.backends.bazel.invoke import bazel_command, explain_failure, run_bazel
from tfci.backends.bazel.query import query_command, rc_word, run_query, union
from tfci.base.errors import CheckError
from tfci.base.files import fingerprint, write_json, write_text
from tfci.base.text import count
from tfci.engine import RUN_FOLDER, Command, Ref, Word
from tfci.engine.job import Job
from tfci.engine.record import LeftOut, TargetRecord
from tfci.settings import Settings

_TAGS = Ref("tag filters", "--test_tag_filters={}")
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


class Suite:
    def __init__(
        self,
        settings: Settings,
        verb: str,
        arguments: Sequence[str],
        *,
        config: str = "",
        profile: str = "profile",
        env: Mapping[str, str] | None = None,
    ) -> None:
        """`config`, which `arguments` name, is the one whose selection the others narrow."""
        self.settings, self.verb, self.config, self.env = settings, verb, config, dict(env or {})
        cut = arguments.index("--") if "--" in arguments else len(arguments)

        def command(*last: Word, startup: Sequence[Word] = (), when: str) -> Command:
            words = [*arguments[:cut], *last, *arguments[cut:]]
            made = bazel_command(settings, verb, words, profile=profile, startup=startup, env=env)
            return replace(made, when=when)

        loading = ["--noanalyze", "--build_tests_only", "--nokeep_going", "--bes_backend="]
        probe = command(*filters.NO_FILTERS, *loading, when="to expand the configs and patterns")
        words = [word for word in probe.argv if not isinstance(word, Ref)]
        self._probe = replace(probe, argv=filters.marked(words))
        self._query = query_command(
            settings, "--noproto:rule_inputs_and_outputs", env=self.env, when="to get tests' tags"
        )
        self._by_flag = command(_TAGS, when="if one flag can hold the selection")
        self._by_file = command(
            f"--config={_SELECTION}",
            startup=[Ref(RUN_FOLDER, f"--bazelrc={{}}/{profile}-selection.bazelrc")],
            when="otherwise",
        )
        self._rc_name = f"{profile}-selection.bazelrc"
        self.selecting = [self._probe, self._query]
        self.running = [self._by_flag, self._by_file]

    def select(self, job: Job, *, survey: Sequence[str] = ()) -> Selection:
        """Apply the filters. Tests under the patterns `survey` are accounted for as well."""
        status, build = run_bazel(job, self._probe)
        job.reproduce = ""
        if build.matched is None:
            raise explain_failure(job, status, build)
        job.log.say("That only loaded the targets: Bazel was not meant to build or run them.")
        job.log.forget_tail()
        python = self.settings.text("TFCI_PYTHON_VERSION")
        found = filters.read_filters(build.options, config=self.config, python=python)
        selection = Selection(build.options, found, sorted(set(build.matched)))
        patterns = [*survey, *(pattern for pattern in build.patterns if pattern[0] != "-")]
        tests, _ = run_query(job, self._query, f"tests({union(patterns)})", build.options)
        matched = set(selection.matched)
        for test in tests:
            if test.label not in matched:
                outside = f"not among the targets {' '.join(build.patterns)}"[:300]
                selection.left_out[test.label] = "tag manual" if "manual" in test.tags else outside
            elif reason := next(filter(None, (each.rejects(test) for each in found)), ""):
                selection.left_out[test.label] = reason
        if unknown := matched - {test.label for test in tests}:
            raise CheckError(f"`bazel query` does not know the test {min(unknown)}.")
        return selection

    def run(self, job: Job, selection: Selection) -> tuple[list[TargetRecord], events.Build]:
        """Test or build the selection, and raise unless all of it passed."""
        tags = None if selection.is_part else filters.as_tag_filter(selection.filters)
        if tags is not None:
            job.provide(_TAGS, tags)
        else:
            # Only in a config do patterns come after those of an earlier config.
            minus = [f"-{label}" for label in selection.matched if label in selection.left_out]
            words = [*filters.NO_FILTERS, "--", *minus]
            line = f"build:{_SELECTION} {' '.join(map(rc_word, words))}\n"
            write_text(job.run.folder / self._rc_name, line)
        status, build = run_bazel(job, self._by_file if tags is None else self._by_flag)
        if self.verb == "build":
            if status != 0:
                raise explain_failure(job, status, build)
            job.record.note = f"{count(len(selection.selected), 'test')} built, and NOT run"
            return [], build
        records = results.take_results(job, status, build)
        handled = {t.label for t in build.targets.values() if t.selected or t.skipped}
        if selection.is_part and not records and handled.issuperset(selection.selected):
            leave_nothing(job, "Each test in this part of the suite is for another platform.")
            return records, build
        results.judge(job, status, records)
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

    def run_whole(self, job: Job) -> tuple[list[TargetRecord], events.Build]:
        """Like `select` and `run`, but with one call of Bazel while the configs stay the same.

        The last run's filters are tried, and Bazel's events then show whether they still held.
        """
        rc = self.settings.root / ".bazelrc"
        key = fingerprint(self._probe.line({}), rc.read_bytes() if rc.is_file() else "")
        memo = job.run.layout.work / "steps" / f"filters-{fingerprint(job.step.title)}.json"
        known: dict[str, str] = {}
        with contextlib.suppress(OSError, ValueError):
            known = json.loads(memo.read_bytes())
        if known.get("key") == key:
            job.provide(_TAGS, known["tags"])
            status, build = run_bazel(job, self._by_flag)
            if fingerprint(filters.filter_words(build.options)[:-1]) == known["filters"]:
                records = results.take_results(job, status, build)
                results.judge(job, status, records)
                return records, build
        memo.unlink(missing_ok=True)
        selection = self.select(job)
        tags = filters.as_tag_filter(selection.filters)
        if tags is not None and not self._is_for_gpu(selection):
            words = filters.filter_words(selection.options)[: -len(filters.NO_FILTERS)]
            write_json(memo, {"key": key, "tags": tags, "filters": fingerprint(words)})
        if not selection.selected:
            raise results.nothing_matched()
        return self.run(job, selection)

    def _is_for_gpu(self, selection: Selection) -> bool:
        tags = [tag for each in selection.filters if each.kind == "tag" for tag in each.wanted]
        return bool(_GPU_PLATFORM.search(self.config)) or any(map(results.GPU_TAG.fullmatch, tags))


def record_left_out(job: Job, selection: Selection) -> None:
    reasons = sorted(selection.left_out.items())
    job.run.record.left_out += [LeftOut(label=label, reason=reason) for label, reason in reasons]


def leave_nothing(job: Job, why: str) -> None:
    job.record.note = "nothing to run"
    job.run.record.notes.append(f"No test ran. {why}")
