"""Provenance: one in-toto statement a line, with a SLSA v1 predicate. Nothing is signed."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass

from tfci.release.receipts import Receipt
from tfci.settings.published import published

BUILD_TYPE = "urn:tfci:build:v1"


@dataclass(frozen=True, kw_only=True)
class Statement:
    line: str
    file: str
    sha256: str
    version: str
    commit: str


def describe(receipt: Receipt) -> Statement:
    source = receipt.source
    inputs: list[dict[str, object]] = []
    if source.commit:
        inputs.append(
            {
                "name": "tests" if receipt.built_elsewhere else "source",
                "digest": {"gitCommit": source.commit},
                "annotations": {"dirty": source.dirty, "timestamp": source.timestamp},
            }
        )
    if receipt.lock_sha256:
        inputs.append({"name": "toolchain lock", "digest": {"sha256": receipt.lock_sha256}})
    inputs += [
        {"name": f"{tool.name} {tool.version}", "digest": {"sha256": tool.sha256}}
        for tool in receipt.tools
        if tool.sha256
    ]
    # A receipt of 0.1.0 lists every setting.
    settings = {name: text for name, text in published(receipt.settings).items() if text}
    statement = {
        "_type": "https://in-toto.io/Statement/v1",
        "subject": [{"name": receipt.file, "digest": {"sha256": receipt.sha256}}],
        "predicateType": "https://slsa.dev/provenance/v1",
        "predicate": {
            "buildDefinition": {
                "buildType": BUILD_TYPE,
                "externalParameters": {"version": receipt.version, "settings": settings},
                "internalParameters": {
                    "builtElsewhere": receipt.built_elsewhere,
                    "engine": receipt.engine.name,
                    "image": receipt.engine.image,
                    "gates": receipt.gates,
                    "waivedRules": sorted(receipt.waived_rules),
                    "toolchainGroups": sorted(receipt.toolchain_groups),
                },
                "resolvedDependencies": inputs,
            },
            "runDetails": {
                "builder": {"id": "urn:tfci", "version": {"tfci": receipt.tfci_version}}
            },
        },
    }
    return _read(json.dumps(statement, sort_keys=True))


def render(statements: Mapping[str, Statement]) -> str:
    return "".join(f"{statements[name].line}\n" for name in sorted(statements))


def parse(data: bytes) -> dict[str, Statement]:
    """Undo `render`, or raise `ValueError`."""
    try:
        statements = [_read(line) for line in data.decode().splitlines()]
    except (LookupError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError("tfci did not write it") from error
    return {statement.file: statement for statement in statements}


def _read(line: str) -> Statement:
    statement = json.loads(line)
    (subject,) = statement["subject"]
    build = statement["predicate"]["buildDefinition"]
    if build["buildType"] != BUILD_TYPE or "/" in subject["name"]:
        raise ValueError("this tfci did not write it")
    commits = [item["digest"].get("gitCommit", "") for item in build["resolvedDependencies"]]
    return Statement(
        line=line,
        file=str(subject["name"]),
        sha256=str(subject["digest"]["sha256"]),
        version=str(build["externalParameters"]["version"]),
        commit="".join(commits),
    )
