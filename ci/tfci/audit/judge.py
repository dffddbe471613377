"""Applies the rules to one wheel, each as soon as the pass has read what it needs."""

from __future__ import annotations

from collections.abc import Callable

from tfci.audit import check_archive
from tfci.audit.archive import Archive
from tfci.audit.check_layout import check_layout
from tfci.audit.check_metadata import check_metadata
from tfci.audit.check_native import check_native
from tfci.audit.check_record import Record
from tfci.audit.index.check_upload import check_upload
from tfci.audit.member import Member
from tfci.audit.platforms import require_platform
from tfci.audit.python.entry_points import check_script_files
from tfci.audit.python.run import check_python
from tfci.audit.python.sources import Sources
from tfci.audit.report import AuditOptions, WheelReport
from tfci.audit.rules import apply_waivers, in_order, some
from tfci.audit.scan import is_source
from tfci.audit.wheel import read_wheel
from tfci.base.findings import Finding
from tfci.base.text import one_line


class Judge:
    def __init__(self, archive: Archive, members: list[Member], options: AuditOptions) -> None:
        """Refuse a mistyped tag or a misnamed wheel, before the long part of the pass."""
        if options.plat:
            require_platform(options.plat)
        self._archive, self._members, self._options = archive, members, options
        self._wheel = read_wheel(archive)
        self._findings: list[Finding] = []
        self._notes: list[str] = []
        self._is_optional: Callable[[str], bool] = lambda member: False

    def check_all_but_contents(self, sources: Sources) -> None:
        """Apply the rules that need only the names, the metadata and the Python files."""
        wheel, names = self._wheel, [member.name for member in self._members]
        python = check_python(wheel, names, sources, self._options.not_modules)
        self._is_optional = python.is_optional
        self._findings += python.findings
        self._findings += check_archive.check_paths(self._archive.entries)
        self._findings += check_metadata(wheel, set(names))
        self._findings += check_upload(wheel, self._archive)
        self._findings += check_layout(wheel, names)
        if unread := [m.name for m in self._members if m.name.endswith(".py") and not is_source(m)]:
            self._notes.append(one_line(f"Too large to be read as Python code: {some(unread)}."))

    def check_contents(self, secrets: list[Finding]) -> None:
        """Apply the rules that need the whole pass."""
        self._findings += check_archive.check_duplicate_paths(self._wheel, self._members)
        self._findings += Record(self._wheel, self._archive).check(self._members)
        self._findings += check_script_files(self._members)
        self._findings += check_archive.check_duplicate_files(self._members)
        self._findings += sorted(secrets, key=lambda item: item.path)

    def report(self) -> WheelReport:
        """Apply the rules for native code, and return all findings."""
        path, options = self._archive.path, self._options
        native = check_native(self._wheel, self._members, options, is_optional=self._is_optional)
        return WheelReport(
            file=path.name,
            size=path.stat().st_size,
            platform_tag=native.platform_tag,
            findings=in_order(apply_waivers([*self._findings, *native.findings], options.waive)),
            needs_repair=native.needs_repair,
            cuda=native.cuda,
            not_applied=native.not_applied,
            notes=[*native.notes, *self._notes],
        )
