"""Holds a wheel's GPU code to the architectures that were asked for."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from tfci.audit.member import Binary
from tfci.audit.rules import finding
from tfci.base.findings import Finding

_RULE = "cuda-architectures"


def check_architectures(binaries: Sequence[Binary], wanted: Collection[str]) -> Iterator[Finding]:
    if not wanted:
        return
    with_code = [binary for binary in binaries if binary.gpu_targets or binary.gpu_fault]
    if not with_code:
        message = f"The wheel has no GPU code, but {_listed(wanted)} was asked for."
        yield finding(_RULE, "", message, "Build it with the config that adds the CUDA sources.")
    for binary in with_code:
        found = set(map(str, binary.gpu_targets))
        differences = {"lacks": set(wanted) - found, "also has": found - set(wanted)}
        faults = [f"{verb} {_listed(names)}" for verb, names in differences.items() if names]
        if faults:
            yield finding(
                _RULE,
                binary.path,
                f"Its GPU code {'cannot be read' if binary.gpu_fault else ', and '.join(faults)}.",
                "Let every CUDA rule take its architectures from TFCI_CUDA_COMPUTE_CAPABILITIES.",
            )


def _listed(names: Collection[str]) -> str:
    return ", ".join(sorted(names))
