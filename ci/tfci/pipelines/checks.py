"""What is wrong with a project or its settings, and can be told before anything is installed."""

from __future__ import annotations

from tfci.base.errors import UsageError
from tfci.platforms import oldest_macos, pythons
from tfci.runner.layout import Layout
from tfci.settings.checks import require
from tfci.settings.variables import Bazel, Gates, General, Gpu, Macos, Platform
from tfci.toolchain import python_group
from tfci.toolchain.lock import Group


def check_project(layout: Layout, *, dry_run: bool) -> list[str]:
    """Raise `UsageError`, or return warnings."""
    settings, target = layout.settings, layout.target
    if ":" in str(settings.cache.root):
        raise UsageError(
            f"The cache folder {settings.cache.root} has a colon in its path, which PATH cannot hold.",
            hint="Set TFCI_CACHE_DIR to another folder.",
        )
    if settings.gpu.tests and not settings.gpu.architectures:
        raise UsageError(
            f"{settings.origin(Gpu.tests)}: GPU tests need a CUDA build, and {Gpu.architectures} is empty.",
            hint="Choose the platform linux_x86_cuda.",
        )
    warnings = _check_pythons(layout, dry_run=dry_run)
    if target.is_built_blind:
        _check_blind_build(layout)
    for group in layout.groups:
        layout.toolchain.lock.group(group)
    if target.is_emulated:
        _check_target_pythons(layout)
    warnings += _check_macos(layout)
    if settings.gates.verify and target.has_python and not target.can_be_verified:
        warnings.append(f"A wheel for {target.title} is NOT tried on old systems.")
    if target.tried == "never tried":
        warnings.append(f"A build for {target.title} was never tried. See docs/platforms.md.")
    return warnings


def need_python(layout: Layout, what: str) -> None:
    """Refuse a pipeline that makes `what` for a platform that only gets C libraries."""
    if not layout.target.has_python:
        raise UsageError(
            f"{layout.settings.origin(Platform.target)}: tfci has no {what} for {layout.target.title}.",
            hint="It builds the C library there: run `tfci libtensorflow`.",
        )


def refuse_blind_build(layout: Layout, what: str) -> None:
    """Refuse a pipeline that would have to run `what`, on a platform whose programs cannot run."""
    if layout.target.is_built_blind:
        raise UsageError(
            f"{layout.settings.origin(Platform.target)}: {what} for {layout.target.title} cannot "
            "run here.",
            hint="Only `tfci wheel` builds for that platform. Run the rest on a Mac.",
        )


def _check_pythons(layout: Layout, *, dry_run: bool) -> list[str]:
    settings, lock = layout.settings, layout.toolchain.lock
    warnings = []
    for version in layout.pythons:
        if python_group(version, tests=True) in lock.groups:
            continue
        locked = pythons.named_by(lock.groups, "-test")
        error = UsageError(
            f"{settings.origin(General.python)}: the lock has no Python {version}.",
            hint=f"Choose from {', '.join(locked)}, or add it with `tfci lock --python {version}`.",
        )
        if not (dry_run and settings.project.official):
            raise error
        warnings.append(f"{error.message} A run needs `tfci lock --python {version}`.")
        lock.groups[python_group(version, tests=True)] = Group()
    return warnings


def _check_target_pythons(layout: Layout) -> None:
    target, groups = layout.target, layout.toolchain.lock.groups
    for version in layout.pythons:
        name = python_group(version, tests=True)
        variant = groups.get(target.variant(name))
        if variant is None or variant.pypi_specs != groups[name].pypi_specs:
            raise UsageError(
                f"{layout.settings.origin(Platform.target)}: the lock lacks the test packages of "
                f"Python {version} for {target.name}.",
                hint=f"Run `tfci lock --target {target.name}`.",
            )


def _check_blind_build(layout: Layout) -> None:
    settings, target = layout.settings, layout.target
    tag = settings.gates.platform_tag
    if not oldest_macos(tag) or not tag.endswith(f"_{target.machine}"):
        fault = f"must name the oldest macOS that the wheel is for, on {target.machine}"
        hint = f"Write it like macosx_12_0_{target.machine}."
        raise settings.refusal(Gates.platform_tag, fault, hint=hint)
    for version in layout.pythons:
        if target.variant(python_group(version)) not in layout.toolchain.lock.groups:
            raise UsageError(
                f"{settings.origin(Platform.target)}: the lock lacks the headers of Python "
                f"{version} for {target.name}.",
                hint=f"Run `tfci lock --target {target.name}`.",
            )


def _check_macos(layout: Layout) -> list[str]:
    settings = layout.settings
    if not layout.target.is_on_a_mac:
        return [
            f"{settings.origin(variable)}: {variable} has an effect only on a Mac."
            for variable in Macos.variables()
            if settings.text(variable) not in ("", "0")
        ]
    require(settings, Macos.own_test_dir, Macos.test_dir)
    require(settings, Macos.copy_sdk, Macos.sdk_source)
    require(settings, Macos.copy_sdk, Macos.sdk_copy)
    require(settings, Macos.install_bazelisk, Macos.bazelisk_url)
    require(settings, Macos.install_bazelisk, Bazel.program)
    return []
