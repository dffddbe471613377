"""Packages from npm, for a program that is published nowhere else. None of their scripts runs.

npm does the download, as it alone honours the user's .npmrc. So the group must hold `nodejs`.
"""

from __future__ import annotations

import json
import re
import tarfile
import tempfile
from collections.abc import Mapping
from pathlib import Path

from tfci.base.errors import MachineError, UsageError
from tfci.base.files import sha256_file
from tfci.base.network import NETWORK_HINT, ca_bundle
from tfci.base.process import capture
from tfci.toolchain.lock import NPM_NAME, NpmPackage

_SPEC = re.compile(rf"({NPM_NAME.pattern})(@\w[\w.+-]*)?")


def spec_name(spec: str) -> str:
    found = _SPEC.fullmatch(spec)
    if not found:
        raise UsageError(f"{spec!r} is not an npm package.", hint="Write NAME or NAME@VERSION.")
    return found[1]


def resolve(node: Path, spec: str, environ: Mapping[str, str]) -> NpmPackage:
    """`node` is the prefix of an installed group with `nodejs`."""
    with tempfile.TemporaryDirectory() as folder:
        archive = _download(node, spec, Path(folder), environ)
        with tarfile.open(archive) as tar:
            manifest = tar.extractfile("package/package.json")
            assert manifest is not None
            facts = json.load(manifest)
        return NpmPackage(
            name=spec_name(spec),
            version=facts["version"].removeprefix("v"),
            sha256=sha256_file(archive),
            license=str(facts.get("license", "")),
        )


def install(package: NpmPackage, prefix: Path, tools: Path, environ: Mapping[str, str]) -> None:
    """Unpack the package's files into `folder_of`. `tools` is a prefix with tar and gzip."""
    with tempfile.TemporaryDirectory(dir=prefix) as folder:
        archive = _download(prefix, f"{package.name}@{package.version}", Path(folder), environ)
        if (found := sha256_file(archive)) != package.sha256:
            raise MachineError(
                f"{package.name} {package.version} from npm has the hash {found}, "
                f"and the lock has {package.sha256}.",
                hint="Check the registry that npm is set to use.",
            )
        target = folder_of(package.name, prefix)
        target.mkdir(parents=True)
        unpack = ["tar", "-x", "-z", "--strip-components=1", "--no-same-owner", "--force-local"]
        capture(
            [*unpack, f"--file={archive}"],
            what=f"Unpacking {package.name}",
            env={"PATH": str(tools / "bin")},
            cwd=target,
        )


def folder_of(name: str, prefix: Path) -> Path:
    return prefix / "npm" / name


def _download(node: Path, spec: str, folder: Path, environ: Mapping[str, str]) -> Path:
    npm = [node / "bin" / "node", node / "lib" / "node_modules" / "npm" / "bin" / "npm-cli.js"]
    options = ["--ignore-scripts", "--no-update-notifier", "--loglevel=error"]
    env = dict(environ)
    if bundle := ca_bundle(environ):
        env.setdefault("NODE_EXTRA_CA_CERTS", bundle)
    capture(
        [*npm, "pack", *options, f"--cache={folder / 'cache'}", "--", spec],
        what=f"Fetching {spec} from npm",
        env=env,
        cwd=folder,
        timeout=900,
        hint=f"{NETWORK_HINT} npm's own settings, such as NPM_CONFIG_REGISTRY, are honoured.",
    )
    (archive,) = folder.glob("*.tgz")
    return archive
