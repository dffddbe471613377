"""The files that `init` is going to write, and the sources that they are filled from."""

from __future__ import annotations

import shlex
from dataclasses import dataclass, field
from pathlib import Path

import jinja2

from tfci.adopt.init.pyproject import toml_value
from tfci.base import resources

_BAZEL_ENV_FILES = (
    "py3*",
    "linux_x86",
    "disk_cache",
    "no_docker",
    "release",
    "remote_cache*",
    "rbe",
)

_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    undefined=jinja2.StrictUndefined,
    keep_trailing_newline=True,
    trim_blocks=True,
    variable_start_string="<<",  # A workflow has {{ }} of its own.
    variable_end_string=">>",
)
_templates.filters |= {"shell": shlex.quote, "toml": toml_value}


@dataclass
class Plan:
    files: dict[str, str] = field(default_factory=dict)
    summary: str = ""
    notes: list[str] = field(default_factory=list)
    python: str = "py311"

    def add(self, path: str, template: str, **values: object) -> None:
        self.files[path] = _templates.get_template(f"{template}.jinja").render(**values)

    def add_env_files(self, *patterns: str) -> None:
        for pattern in patterns:
            for path in sorted(resources.ENVS.glob(pattern)):
                self.files[f"envs/{path.name}"] = path.read_text("utf-8")

    def add_drivers(self, *names: str) -> None:
        for name in names:
            self.files[f"ci/{name}.sh"] = (resources.DRIVERS / f"{name}.sh").read_text("utf-8")
        self.add("ci/tfci.sh", "tfci.sh")


def bazel_plan() -> Plan:
    """Return what every project that builds with Bazel gets."""
    plan = Plan()
    plan.add_env_files(*_BAZEL_ENV_FILES)
    plan.add_drivers("any", "bisect", "debug_tfci", "pycpp", "upload", "wheel")
    return plan
