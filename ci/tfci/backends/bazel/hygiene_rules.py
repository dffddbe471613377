"""The rules of build hygiene."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator

from tfci.backends.bazel.graph import Graph, Node, reach
from tfci.backends.bazel.query import Rule
from tfci.base.errors import did_you_mean
from tfci.base.findings import Finding
from tfci.base.licenses import is_license

SOURCE = re.compile(r".+\.(c|cc|cpp|cxx|cu|cuh|h|hh|hpp|inc|S|py|pyi|pyx|proto)", re.DOTALL)
_BAZELS_TAGS = """
    block-network exclusive exclusive-if-local external local manual no-cache no-remote
    no-remote-cache no-remote-cache-upload no-remote-exec no-sandbox
    requires-darwin requires-fakeroot requires-network
"""
_FILTERS_TAGS = """
    benchmark-test gpu mac_excluded no_aarch64 no_cuda11 no_gpu no_gpu_presubmit no_mac
    no_mac_arm64 no_oss no_pip no_test_xml no_windows nomac oss_excluded oss_serial requires-gpu
    tf_tosa tpu v1only wheel_test windows_excluded
"""
_KNOWN_TAGS = frozenset((_BAZELS_TAGS + _FILTERS_TAGS).split())
_TAG_FAMILIES = re.compile(r"no_oss_py3[0-9]{1,2}|cpu:[0-9]+|resources:\w+:[0-9.]+")
_SIZES = frozenset({"small", "medium", "large", "enormous"})
_CODE = re.compile(r".*_(library|import|binary)")
# Bazel's own repositories and the toolchains. Python's headers bring no code with them.
_NOT_LIBRARIES = re.compile(r"bazel_tools|platforms|local_config_.*|tfci|tfci_(cc|python|tools)")
_CUDA = (
    r"(cuda|cudart|cudnn|cublas|cufft|cupti|curand|cusolver|cusparse|nccl|nvinfer|nvrtc|tensorrt)"
)
_CUDA_REPOSITORY = re.compile(rf"(tfci_|nvidia_)?{_CUDA}([-_0-9].*)?")
_CUDA_TARGET = re.compile(rf".*:{_CUDA}(_static|_driver)?")
_CUDA_FILE = re.compile(rf".*\.cu(\.cc)?|(.*/)?lib{_CUDA}(Lt|_static)?\.(a|so[.0-9]*)")
_CUDA_OPTION = re.compile(rf"-l(:lib)?{_CUDA}(Lt|_static)?(\..*)?")


def sources_in_targets(targets: Iterable[Rule], sources: Iterable[str]) -> Iterator[Finding]:
    inputs = (Node(label) for target in targets for label in target.inputs)
    used = {file.path for file in inputs if not file.repository}
    for source in sources:
        if source not in used:
            yield Finding(
                rule="source-in-no-target",
                path=source,
                message="No target has it, so it is never built or tested.",
                fix="Add it to a target in its BUILD file, or delete it.",
            )


def tests(targets: Iterable[Rule]) -> list[Rule]:
    return [rule for rule in targets if rule.kind.endswith("_test") or rule.kind == "test_suite"]


def known_tags(targets: Iterable[Rule], own: Collection[str]) -> Iterator[Finding]:
    known = _KNOWN_TAGS.union(own)
    for test in tests(targets):
        tags = test.tags
        if test.kind == "test_suite":  # Its tags are a filter.
            tags = [tag.lstrip("+-") for tag in tags if tag.lstrip("+-") not in _SIZES]
        for tag in tags:
            if tag not in known and not _TAG_FAMILIES.fullmatch(tag):
                add = "If it is meant, add it to TFCI_CODE_CHECK_TAGS."
                yield Finding(
                    rule="unknown-tag",
                    path=test.label,
                    message=f"No filter knows its tag {tag!r}.",
                    fix=f"{did_you_mean(tag, sorted(known))} {add}".strip(),
                )


def _origin(node: Node) -> str:
    """Return the outside library that a target belongs to: its repository, or its folder."""
    if node.repository:
        return "" if _NOT_LIBRARIES.fullmatch(node.repository) else node.repository
    vendored = re.match(r"(?:.*/)?third_party/([^/]+)/", node.path)
    return vendored[1] if vendored else ""


def libraries(graph: Graph) -> dict[str, list[str]]:
    """Return each outside library that has code in the wheel, with a path to it."""
    found: dict[str, list[str]] = {}
    for label, path in reach(graph).items():
        node = graph[label]
        if _origin(node) and _CODE.fullmatch(node.kind):
            found.setdefault(_origin(node), path)
    return found


def licenses_shipped(graph: Graph) -> Iterator[Finding]:
    # A library's `data` need not be packed, so only what the wheel takes apart from code counts.
    packed = (graph[label] for label in reach(graph, lambda n: not _CODE.fullmatch(n.kind)))
    covered = {_origin(node) for node in packed if not node.kind and is_license(node.path)}
    for name, path in libraries(graph).items():
        if name not in covered:
            yield Finding(
                rule="missing-license",
                path=path[-1],
                message=f"The wheel has {name} but not its licence: {' -> '.join(path)}.",
                fix=f"Add a licence file from @{name} or third_party/{name} to the wheel's `license_files`.",
            )


def _is_cuda(node: Node) -> bool:
    if not node.kind:
        return bool(_CUDA_FILE.fullmatch(node.path))
    if not _CODE.fullmatch(node.kind):  # A select() may ask about CUDA, and get no for an answer.
        return False
    options = (word for option in node.linkopts for word in option.split())
    return bool(
        _CUDA_REPOSITORY.fullmatch(node.repository)
        or (node.repository and _CUDA_TARGET.fullmatch(node.label))
        or any(map(_CUDA_OPTION.fullmatch, options))
    )


def no_cuda(graph: Graph) -> Iterator[Finding]:
    found: set[str] = set()
    for label, path in reach(graph).items():
        if found.isdisjoint(path) and _is_cuda(graph[label]):
            found.add(label)
            yield Finding(
                rule="cuda-dependency",
                path=label,
                message=f"The CPU wheel depends on CUDA: {' -> '.join(path)}.",
                fix="Put that dependency behind a select() that only a CUDA build takes.",
            )
