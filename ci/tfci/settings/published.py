"""The settings that receipts and provenance may list. Those files are published, masked or not."""

from __future__ import annotations

from collections.abc import Mapping

from tfci.settings import variables as v

# A value of these kinds has passed a check that no secret would pass.
_CHECKED_KINDS = ("switch", "gate", "choice", "number", "duration", "size", "size or percentage")
# Free text is listed only if it names a thing that the artifact or the project shows anyway.
_NAMES = (
    v.General.python,
    v.Tools.groups,
    v.Build.may_fail,
    v.Bazel.python_flag,
    v.Bazel.config_prefix,
    v.Gpu.architectures,
    v.Gpu.test_extras,
    v.Wheel.target,
    v.Wheel.more_names,
    v.Wheel.version_suffix,
    v.Installer.project,
    v.Installer.nightly_project,
    v.Installer.tags,
    v.Gates.platform_tag,
    v.Gates.exclude,
    v.Gates.waive,
    v.Gates.not_modules,
    v.Gates.import_names,
    v.Gates.verify_skip,
    v.WheelTests.extras,
    v.WheelTests.groups,
    v.Library.target,
    v.Library.suffix,
)
_PUBLISHED = {
    name
    for name, variable in v.VARIABLES.items()
    if (variable.kind in _CHECKED_KINDS or variable in _NAMES)
    and variable not in v.Upload.variables()  # They do not shape an artifact.
}


def published(settings: Mapping[str, str]) -> dict[str, str]:
    """Return those that are known to be harmless. A new variable of free text is not among them."""
    return {name: text for name, text in settings.items() if name in _PUBLISHED}
