"""The GitHub Actions workflow, whose jobs are those that `tfci matrix` lists."""

from __future__ import annotations

import json
import re
import urllib.parse
from importlib import metadata as installed

from tfci.adopt.init.plan import Plan
from tfci.adopt.requires_python import within
from tfci.base import resources

WORKFLOW = ".github/workflows/tfci.yml"


def add_workflow(plan: Plan, pythons: list[str], *, bazel: bool) -> None:
    names = [f"py{version.replace('.', '')}" for version in pythons]
    if plan.python not in names:
        plan.python = names[0]
    plan.add(WORKFLOW, "workflow.yml", requirement=_requirement(), bazel=bazel)


def supported_pythons(requires_python: str) -> list[str]:
    """Return the versions in that range that have an env file; if there is none, all of them."""
    versions = sorted(f"3.{path.name[3:]}" for path in resources.ENVS.glob("py3??"))
    return within(requires_python, versions, file="pyproject.toml") or versions


def _requirement() -> str:
    """Return the public URL that this tfci was installed from, if it was, without any password."""
    try:
        origin = json.loads(installed.distribution("tfci").read_text("direct_url.json") or "{}")
    except installed.PackageNotFoundError:
        return ""
    url, commit = urllib.parse.urlsplit(origin.get("url", "")), origin.get("vcs_info", {})
    if url.scheme != "https" or commit.get("vcs") != "git":
        return ""
    public = f"git+https://{url.netloc.rpartition('@')[2]}{url.path}@{commit['commit_id']}"
    return public if re.fullmatch(r"[\w+:/@.~%-]+", public) else ""
