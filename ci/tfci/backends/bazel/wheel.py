"""The Bazel backend: the wheel is a target, and its tests are a config."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tfci.backends import Built, Installed, Purpose, WheelJob
from tfci.backends.bazel import action_cache, test_files
from tfci.backends.bazel.action_cache import ActionCache
from tfci.backends.bazel.artifact import BuildArtifact
from tfci.backends.bazel.bazelisk import FetchBazel
from tfci.backends.bazel.client import version_options
from tfci.backends.bazel.macos import add_preparations
from tfci.backends.bazel.remote.step import add_remote_step
from tfci.backends.bazel.set_up import SetUpBazel
from tfci.backends.bazel.suite import Suite
from tfci.backends.bazel.wheel_tests import TestWheel
from tfci.backends.bazel.workspace import Workspace
from tfci.backends.testing import add_test_command
from tfci.base.errors import CheckError
from tfci.base.names import file_stem
from tfci.engine.command import SCRATCH, Word
from tfci.engine.graph import Output
from tfci.engine.plan import Plan
from tfci.engine.step import Work
from tfci.engine.store import Blob
from tfci.platforms.pythons import abi_tag
from tfci.runner.layout import Layout, Mounts
from tfci.settings.variables import Wheel, WheelTests

_NO_CACHES = (
    "--disk_cache=",
    "--noremote_accept_cached",
    "--experimental_convenience_symlinks=ignore",
)
_HOW_TO_RUN = "The add-on gpu_tests runs them, on a machine with a GPU"


class Bazel:
    def __init__(self, layout: Layout, arguments: Sequence[str]) -> None:
        self.workspace = Workspace(layout, arguments)
        self.workspace.check()
        self._keeps_results = action_cache.is_wanted(self.workspace)

    @property
    def mounts(self) -> Mounts:
        return self.workspace.mounts

    def set_up(self, plan: Plan, purpose: Purpose) -> None:
        if purpose == "build" and self.workspace.layout.target.is_on_a_mac:
            add_preparations(plan, self.workspace)
        bazel = self.workspace.bazel
        if bazel.source == "bazelisk":
            does = f"install bazelisk, and let it fetch Bazel {bazel.wanted.text}"
            plan.first("bazelisk", does, FetchBazel(self.workspace))
        step = SetUpBazel(self.workspace, try_locked=purpose == "doctor")
        plan.first("bazel", f"use Bazel {bazel}", step)
        if purpose == "build":
            add_remote_step(plan, self.workspace)

    def build(self, job: WheelJob) -> Output[Built]:
        step = self._build(job, "profile", (), ())
        return job.lane.add("build", "build the wheel with Bazel", step)

    def rebuild(self, job: WheelJob, *, after: Output[object]) -> Output[Built]:
        startup: list[Word] = ["--batch", (SCRATCH / "bazel").within("--output_base={}")]
        step = self._build(job, "profile-second", startup, _NO_CACHES)
        does = "build again in a new folder, with no cache"
        return job.lane.add("second build", does, step, after=[after])

    def tests(
        self,
        job: WheelJob,
        wheel: Output[Blob],
        installed: Output[Installed],
        *,
        after: Output[object],
    ) -> list[Output[object]]:
        settings = job.settings
        outputs: list[Output[object]] = []
        if settings.tests.in_bazel or not settings.tests.command:
            step = self._test(job, installed, "wheel_test", "profile-tests")
            does = "run Bazel's wheel tests against the install"
            off = settings.why_off(WheelTests.in_bazel)
            # The tests wait for the check, so a receipt that names them vouches for it too.
            checked = [] if off else test_files.add_check(job.lane, self.workspace)
            outputs.append(job.lane.add("tests", does, step, after=[after, *checked], off=off))
        outputs += add_test_command(job, wheel, after=after)
        if settings.gpu.architectures:
            step = self._test(job, installed, "wheel_gpu_test", "profile-gpu-tests")
            does = "run Bazel's wheel GPU tests against the install"
            off = "" if settings.gpu.tests else _HOW_TO_RUN
            outputs.append(
                job.lane.add("GPU tests", does, step, after=[after], off=off, off_as="not run")
            )
        return outputs

    def _build(
        self, job: WheelJob, profile: str, startup: Sequence[Word], extra: Sequence[str]
    ) -> BuildWheel:
        settings = job.settings
        arguments = [
            *self._keeping(ActionCache.of_builds(job.layout)),
            *settings.conventions.wheel_options,
            settings.wheel.target,
            *self._options(job),
            "--verbose_failures",
            *self.workspace.arguments,
            *extra,
        ]
        client = self.workspace.client(settings)
        command = client.command(
            "build", arguments, profile=_profile(job, profile), startup=startup, env=_env(job)
        )
        return BuildWheel(
            client=client,
            command=command,
            target=settings.wheel.target,
            python=job.python,
            name=_renamed(job, job.extra_name),
            version_suffix=job.version_suffix,
            caches=action_cache.root(job.layout),
        )

    def _test(
        self, job: WheelJob, installed: Output[Installed], suite_name: str, profile: str
    ) -> TestWheel:
        settings, cache = job.settings, ActionCache.of_tests(job.layout, job.python)
        arguments = [*self._keeping(cache), *self._options(job)]
        if settings.project.official:  # Elsewhere Bazel would only check every repository anew.
            arguments.append(f"--repo_env=TF_PYTHON_VERSION={job.python}")
        if job.afresh:
            arguments.append("--nocache_test_results")
        config = f"{settings.bazel.config_prefix}_{suite_name}"
        suite = Suite(
            client=self.workspace.client(settings),
            verb="test",
            arguments=[*arguments, f"--config={config}", *self.workspace.arguments],
            config=config,
            profile=_profile(job, profile),
            env=_env(job),
        )
        return TestWheel(
            suite=suite,
            installed=installed,
            on_gpu=suite_name == "wheel_gpu_test",
            copy_to=settings.conventions.wheel_test_folder,
            cache=cache,
        )

    def _keeping(self, cache: ActionCache) -> list[str]:
        return cache.options if self._keeps_results else []

    def _options(self, job: WheelJob) -> list[str]:
        """The same for the build and the tests, so that Bazel keeps its analysis."""
        settings, suffix = job.settings, job.version_suffix
        naming = settings.wheel.name_args
        if job.extra_name:
            naming = (f"--repo_env=WHEEL_NAME={job.extra_name}",)
        renamed = [_renamed(job, word) for word in naming]
        options = [*settings.wheel.base_args, *renamed, *version_options(suffix)]
        if suffix and not self.workspace.uses_glue and not settings.project.official:
            # The version of rules_python's py_wheel can hold $(WHEEL_VERSION_SUFFIX).
            options.append(f"--define=WHEEL_VERSION_SUFFIX={suffix}")
        return options


def _renamed(job: WheelJob, text: str) -> str:
    """ci/official publishes its nightlies under other names."""
    if job.settings.wheel.nightly:
        for release, nightly in job.settings.conventions.nightly_names.items():
            text = text.replace(release, nightly, 1)
    return text


def _env(job: WheelJob) -> dict[str, str]:
    if not job.lane.title:
        return {}
    return {"HERMETIC_PYTHON_VERSION": job.python, "HERMETIC_WHEEL_DIR": str(job.folder)}


def _profile(job: WheelJob, name: str) -> str:
    """Return the name for a Bazel profile. The first lane's build has the plain one."""
    is_first = job.python == job.layout.pythons[0] and not job.extra_name
    return name if is_first else f"{name}-{job.folder.name}"


@dataclass(frozen=True, kw_only=True)
class BuildWheel(BuildArtifact[Built]):
    python: str
    name: str
    version_suffix: str
    caches: Path

    def run(self, work: Work) -> Built:
        wheel = self.build(work, ".whl", Wheel.target.name)
        if work.stats.executed:
            action_cache.trim(self.caches)
        if wrong := self._fault_in(wheel.name):
            raise CheckError(
                f"Bazel built {wheel.name}, which {wrong}.",
                hint="The wheel's rule must honour HERMETIC_PYTHON_VERSION or "
                "TFCI_BAZEL_PYTHON_FLAG, and WHEEL_NAME and WHEEL_VERSION_SUFFIX.",
            )
        return Built(wheel)

    def _fault_in(self, file_name: str) -> str:
        """A workspace with rules of its own may ignore what we asked for."""
        parts = file_name.split("-")
        if len(parts) not in (5, 6):
            return "is not NAME-VERSION-PYTHON-ABI-PLATFORM.whl"
        if parts[-2].startswith("cp") and parts[-2] != abi_tag(self.python):
            return f"is not for Python {self.python}"
        if not parts[1].endswith(self.version_suffix):
            return f"lacks the version suffix {self.version_suffix}"
        if self.name and parts[0].lower() != file_stem(self.name):
            return f"is not named {self.name}"
        return ""
