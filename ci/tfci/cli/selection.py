"""The Pythons that a project selects, for a run that names none."""

from __future__ import annotations

from tfci.adopt import cibuildwheel
from tfci.base.errors import UsageError
from tfci.cli.context import Context
from tfci.platforms import DEFAULT, pythons
from tfci.settings.variables import General, Platform

# People still run these, and the default lock has neither.
_OLDER_PYTHONS = ("3.8", "3.9")


def for_python(context: Context, python: str) -> Context:
    return context.with_variables(**{General.python.name: python})


def is_left_to_project(context: Context) -> bool:
    """Whether this is a release for which neither `TFCI` nor an export names a Python."""
    try:
        settings = context.settings()
    except UsageError:  # A project with env files of its own has no default Python.
        settings = context.settings(complete=False)
    return settings.general.release and settings.origin(General.python) == "default"


def default_pythons(context: Context) -> list[str]:
    """Return the locked Pythons that `requires-python` and `[tool.cibuildwheel]` select."""
    selected = [p for p in _supported(context, _locked(context)) if not _is_skipped(context, p)]
    if not selected:
        raise UsageError(
            f"The project selects none of the locked Pythons ({', '.join(_locked(context))}).",
            hint="Add one that it supports with `tfci lock --python`, or name one with --python.",
        )
    return selected


def missing_pythons(context: Context) -> list[str]:
    """Return a warning for each Python that the project selects, and that the lock lacks."""
    missing = [python for python in _OLDER_PYTHONS if python not in _locked(context)]
    return [
        f"The project allows Python {python}, which is not built, as the lock lacks it. "
        f"Run `tfci lock --python {python}`, or raise requires-python."
        for python in _supported(context, missing)
        if not _is_skipped(context, python)
    ]


def for_sdist(context: Context) -> Context:
    """Return the context that makes the sdist: the oldest Python, or the oldest that has pins.

    The run's own Pythons and platform play no part, so every job of a release gets the same bytes.
    """
    from tfci.backends.pep517.requires import pin_group  # A run with Bazel never needs it.

    groups = context.toolchain().lock.groups
    supported = _supported(context, _locked(context)) or [context.settings().general.python]
    pinned = [python for python in supported if pin_group(python) in groups]
    native = context.with_variables(**{Platform.target.name: DEFAULT})
    return for_python(native, (pinned or supported)[0])


def _locked(context: Context) -> list[str]:
    return pythons.named_by(context.toolchain().lock.groups, "-test")


def _supported(context: Context, candidates: list[str]) -> list[str]:
    context.need_packages()
    from tfci.adopt import requires_python  # It needs packaging.

    root = context.project().root
    # cibuildwheel builds for a free-threaded Python unless it is told not to. Any other project
    # must ask, as its extension may never have run without the GIL.
    if not cibuildwheel.is_used(root):
        candidates = [python for python in candidates if not pythons.is_free_threaded(python)]
    return requires_python.allowed(root, candidates)


def _is_skipped(context: Context, python: str) -> bool:
    return for_python(context, python).settings().build.skip
