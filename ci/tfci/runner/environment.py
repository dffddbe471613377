"""The variables that steps see: what is listed here, and nothing else of the caller's."""

from __future__ import annotations

import base64
import hashlib
import re
import struct
from pathlib import Path

from tfci.base import network
from tfci.base.files import replacing
from tfci.platforms.capabilities import architectures
from tfci.runner.layout import Layout
from tfci.toolchain import python_group

TRUST_STORE_PASSWORD = "changeit"
"""Java's customary one. The store holds only public certificates."""


def step_environment(layout: Layout, engine: str) -> dict[str, str]:
    settings, toolchain = layout.settings, layout.toolchain
    caller = {**toolchain.environ, **settings.extra}
    python = settings.text("TFCI_PYTHON_VERSION")
    shown = settings.shown()
    # Bazel records its client's whole environment, so a value that holds a secret stays out.
    env = {name: value.text for name, value in settings.values.items() if shown[name] == value.text}
    env |= {name: value for name, value in settings.extra.items() if settings.mask(value) == value}
    prefixes = {group: toolchain.prefix(group) for group in toolchain.lock.groups}
    for version in layout.pythons:
        prefixes[layout.for_target(python_group(version, tests=True))] = layout.target_python(
            version
        )
    env |= {f"HERMETIC_PREFIX_{g.upper().replace('-', '_')}": str(p) for g, p in prefixes.items()}
    if layout.target.is_cross:
        env["HERMETIC_TARGET"] = layout.target.name
    if layout.target.system == "android":
        env["HERMETIC_ANDROID_NDK"] = str(settings.path("TFCI_ANDROID_NDK_HOME"))
        env["HERMETIC_ANDROID_API_LEVEL"] = str(settings.number("TFCI_ANDROID_API_LEVEL"))
    env |= {
        "HOME": str(layout.home),
        "USER": "builder",
        "LANG": "C.UTF-8",
        "PATH": ":".join(_path(layout, engine, caller.get("PATH", ""))),
        "BAZEL_SH": "/bin/bash",
        "BAZELISK_HOME": str(layout.work / "bazelisk"),
        "HERMETIC_PYTHON_VERSION": python,
        "HERMETIC_WHEEL_DIR": str(layout.wheel_dir(python)),
        "UV_CACHE_DIR": str(layout.work / "uv"),
    }
    if wanted := architectures(settings.text("TFCI_CUDA_COMPUTE_CAPABILITIES")):
        env["HERMETIC_CUDA_ARCHITECTURES"] = ",".join(wanted)
    if "cc" in layout.groups:
        env |= _compiler(layout)
    if settings.text("TFCI_BAZEL_BIN"):
        env |= {k: v for k, v in caller.items() if re.match(r"BAZELISK_(?!HOME)|USE_BAZEL_", k)}
    env |= network.proxies(caller)
    env |= dict.fromkeys(network.CA_VARIABLES, str(_copy_ca_bundle(layout)))
    return env | {name: caller[name] for name in settings.words("TFCI_PASS_ENV") if name in caller}


def inherits_image(layout: Layout, engine: str) -> bool:
    """A user's image keeps its own variables and programs: that is what it is for."""
    return engine != "host" and bool(layout.settings.text("TFCI_DOCKER_IMAGE"))


def detected_binutils(layout: Layout) -> list[str]:
    """Return the folder of the locked `ld`, if Bazel is to find it: it looks on the PATH."""
    if "cc" not in layout.groups or layout.uses_glue:
        return []
    return [str(path) for path in layout.toolchain.prefix("cc").glob("*-conda-linux-gnu/bin")]


def _path(layout: Layout, engine: str, callers: str) -> list[str]:
    ours = [str(layout.engine_dir(engine) / "bin"), *detected_binutils(layout)]
    python = layout.python(layout.settings.text("TFCI_PYTHON_VERSION")) / "bin"
    locked = [str(python), str(layout.tools / "bin")]
    if inherits_image(layout, engine):
        return [*ours, "{inherited}", *locked]
    # Leaving `cc` out of the groups is how a project asks for the host's compiler.
    return [*ours, *locked, *([callers] if engine == "host" and "cc" not in layout.groups else [])]


def _compiler(layout: Layout) -> dict[str, str]:
    if layout.uses_glue:
        return {"BAZEL_DO_NOT_DETECT_CPP_TOOLCHAIN": "1"}
    # A workspace of its own lets Bazel detect the compiler; these lead it to the locked one.
    prefix = layout.toolchain.prefix("cc")
    (specs,) = prefix.glob("lib/gcc/*/*/builtin.specs")
    return {
        "CC": str(prefix / "bin" / f"{specs.parts[-3]}-gcc"),
        "BAZEL_LINKLIBS": "-l%:libstdc++.a:-lm",
        # Bazel prefers an image's gold or lld, which do not know the locked sysroot.
        "BAZEL_LINKOPTS": f"-fuse-ld=bfd:-specs={specs}:-static-libgcc:-Wl,--exclude-libs,libstdc++.a",
    }


def _copy_ca_bundle(layout: Layout) -> Path:
    """Return the caller's CA bundle at a place that a container sees, or else the lock's."""
    named = network.ca_bundle(layout.toolchain.environ)
    if not named:
        return layout.tools / "ssl" / "cacert.pem"
    content = Path(named).read_bytes()
    path = layout.work / "certificates" / f"{hashlib.sha256(content).hexdigest()[:12]}.pem"
    if not path.exists():
        for target, data in (
            (path.with_suffix(".jks"), java_trust_store(content)),
            (path, content),
        ):
            with replacing(target) as partial:
                partial.write_bytes(data)
    return path


def java_trust_store(pem: bytes) -> bytes:
    """Return the certificates as a JKS file. keytool would need a JVM start for each of them."""
    bodies = re.findall(rb"-----BEGIN CERTIFICATE-----([\w+/=\s]*)-----END CERTIFICATE-----", pem)
    store = struct.pack(">III", 0xFEEDFEED, 2, len(bodies))
    for index, body in enumerate(bodies):
        alias, der = b"ca%d" % index, base64.b64decode(body + b"==")
        store += struct.pack(">IH", 2, len(alias)) + alias
        store += struct.pack(">QH5sI", 0, 5, b"X.509", len(der)) + der
    salt = TRUST_STORE_PASSWORD.encode("utf-16-be") + b"Mighty Aphrodite"
    return store + hashlib.sha1(salt + store, usedforsecurity=False).digest()
