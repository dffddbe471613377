"""Writes the BUILD file for what was found in a project."""

from __future__ import annotations

import posixpath
from dataclasses import dataclass

from tfci.adopt.init.metadata import OVERLAY, Metadata
from tfci.adopt.init.native import HEADERS, SOURCES, Native, header_globs
from tfci.adopt.init.packages import Packages
from tfci.adopt.init.starlark import Call, glob, label_order, render

VERSION_TEMPLATE = "version_info.h.in"
_RULES = ("cuda_library", "project_version", "pybind_extension", "pytest_test", "python_wheel")


@dataclass
class Findings:
    metadata: Metadata
    native: Native
    packages: Packages
    places: dict[str, str]
    """Each module's dotted name, by the argument of its PYBIND11_MODULE."""
    tests: list[str]
    test_configs: list[str]
    cuda: bool


def _rule(function: str, **arguments: object) -> Call:
    for key in ("srcs", "deps", "data"):
        if isinstance(labels := arguments.get(key), list):
            arguments[key] = sorted(labels, key=label_order)
    return Call(function, arguments)


def build_file(found: Findings) -> str:
    rules = [*_native_rules(found), *_python_rules(found)]
    used = ", ".join(render(name) for name in _RULES if any(r.function == name for r in rules))
    loads = [
        'load("@rules_cc//cc:cc_library.bzl", "cc_library")',
        'load("@rules_python//python:py_library.bzl", "py_library")',
        f'load("@tfci//:defs.bzl", {used})',
    ]
    parts = ["# tfci's docs/bazel-rules.md describes these rules.", "\n".join(loads)]
    return "\n\n".join([*parts, *map(render, rules)]) + "\n"


def _project(metadata: Metadata) -> dict[str, object]:
    return {
        "pyproject": "pyproject.toml" if metadata.has_pyproject else OVERLAY,
        "overlay": OVERLAY if metadata.overlay and metadata.has_pyproject else "",
        "version_file": metadata.version_file,
        "version_pattern": metadata.version_pattern,
    }


def _native_rules(found: Findings) -> list[Call]:
    native, rules = found.native, []
    copts = ["-I."] if "." in native.include_folders else []  # `includes` may not name the root.
    generated = []
    if native.version_macro:
        generated = [":version_info.h"]
        copts += ["-include", "$(GENDIR)/version_info.h"]
        project = _project(found.metadata)
        rules.append(
            _rule(
                "project_version",
                name="version_info",
                out="version_info.h",
                template=VERSION_TEMPLATE,
                **project,
            )
        )
    rules.append(
        _rule(
            "cc_library",
            name="cc_headers",
            hdrs=generated,
            textual_hdrs=glob(header_globs(native.included)) if native.included else None,
            includes=[folder for folder in native.include_folders if folder != "."],
            defines=[
                f"{n}={d.rpartition('.')[2]}"
                for n, d in found.places.items()
                if n != d.rpartition(".")[2]
            ],
            deps=["@pybind11", *(["@tfci_cuda//:runtime"] if found.cuda else [])],
        )
    )
    headers, shared = [":cc_headers"], []
    # With one module, all of it is wanted, even what only registers itself.
    common = {"deps": headers, "alwayslink": len(native.modules) == 1}
    if sources := [path for path in native.sources if not path.endswith(".cu")]:
        shared.append(":cc_sources")
        hidden = ["-fvisibility=hidden", *copts]
        rules.append(_rule("cc_library", name="cc_sources", srcs=sources, copts=hidden, **common))
    if kernels := [path for path in native.sources if path.endswith(".cu")]:
        shared.append(":cuda_sources")
        rules.append(
            _rule("cuda_library", name="cuda_sources", srcs=kernels, copts=copts, **common)
        )
    for name, source in native.modules.items():
        target, deps = found.packages.path(found.places[name]), [*headers, *shared]
        options = {"cuda_copts" if source.endswith(".cu") else "copts": copts}
        rules.append(_rule("pybind_extension", name=target, srcs=[source], deps=deps, **options))
    return rules


def _python_rules(found: Findings) -> list[Call]:
    packages, metadata = found.packages, found.metadata
    folders = [packages.path(name) for name in packages.names]
    code = [*(f"{folder}/**/*.py" for folder in folders), *packages.modules]
    native = [*found.native.modules.values(), *found.native.sources, *found.native.included]
    suffixes = {posixpath.splitext(path)[1] for path in native} & {*SOURCES, *HEADERS}
    not_data = [f"**/*{suffix}" for suffix in (".py", ".pyc", ".so", *suffixes)]
    everything = [f"{folder}/**" for folder in folders]
    licenses = {path: path for path in metadata.licenses}
    licenses |= {"@pybind11//:license": "pybind11", "@tfci_cc//:license": "gcc-runtime"}
    if found.cuda:
        licenses["@tfci_cuda//:license"] = "cuda-runtime"
    test_folders = {pattern.partition("/**/")[0] for pattern in found.tests if "/**/" in pattern}
    test_data = [*(posixpath.join(folder, "**") for folder in test_folders), *found.test_configs]
    return [
        _rule(
            "py_library",
            name="py_package",
            srcs=glob(code) if code else None,
            data=glob(everything, exclude=not_data, allow_empty=True) if folders else None,
            imports=[packages.root] if packages.root else [],
            deps=[f":{packages.path(dotted)}" for dotted in found.places.values()],
        ),
        _rule(
            "python_wheel",
            name="wheel",
            data=metadata.data,
            license_files=licenses,
            strip_prefix=packages.root,
            deps=[":py_package"],
            **_project(metadata),
        ),
        _rule(
            "pytest_test",
            name="py_tests",
            srcs=glob(found.tests),
            data=glob(test_data, exclude=["**/*.pyc"]) if test_data else None,
            deps=[":py_package"],
        ),
    ]
