"""Writes the `bazel` that steps and `tfci shell` find first on their PATH, and its rc file."""

from __future__ import annotations

import os
import shlex
import time
import urllib.parse
from collections.abc import Mapping
from pathlib import Path

from tfci.backends.bazel.remote import configured, credentials
from tfci.backends.bazel.remote.options import RBE_BASE, bazel_options
from tfci.base.files import write_text
from tfci.runner.environment import TRUST_STORE_PASSWORD, detected_binutils, inherits_image
from tfci.runner.latin1 import locale_folder
from tfci.runner.layout import TOOLS_MOUNT, Layout

_YEAR = 365 * 86400
_GIB = 1 << 30
_SERVER_MEMORY = _GIB
_JOB_MEMORY = _GIB * 5 // 4
# For actions that other machines share: no folder of the cache. The first leads from a test's
# runfiles to its own Python, which the stub of a py_test looks for by name.
_SHARED_PATH = "../tfci_python/bin:/usr/bin:/bin"


def job_count(cpus: int, memory: int) -> int:
    return max(1, min(cpus, (memory - _SERVER_MEMORY) // _JOB_MEMORY))


def write_launcher(
    layout: Layout, engine: str, env: Mapping[str, str], *, jobs: int, offline: bool = False
) -> None:
    """`offline` leaves the remote server out, and changes no action."""
    folder, options = layout.engine_dir(engine), _options(layout, engine, jobs)
    if (remote := configured(layout.settings)) and not offline:
        helper = folder / "credential-helper"
        credentials.write_helper(helper, layout.tools / "bin" / "python3")
        fixed = bool(layout.settings.number("TFCI_BAZEL_JOBS"))
        options += bazel_options(remote, helper, jobs=jobs, jobs_are_fixed=fixed)
    lines = [f"common {shlex.quote(option)}\n" for option in options]
    if layout.settings.on("TFCI_REMOTE_EXECUTOR_ENABLE"):
        lines += [f"common:rbe_base {option}\n" for option in RBE_BASE]
    write_text(folder / "bazelrc", "".join(lines))
    startup = [
        f"--output_user_root={folder / 'root'}",
        f"--output_base={layout.output_base(engine)}",
        f"--max_idle_secs={layout.settings.seconds('TFCI_BAZEL_IDLE_TIMEOUT')}",
        f"--bazelrc={folder / 'bazelrc'}",
        *([] if inherits_image(layout, engine) else ["--nosystem_rc"]),
        *(f"--host_jvm_args={option}" for option in _jvm_options(env, jobs)),
    ]
    name = layout.settings.text("TFCI_BAZEL_BIN")
    if name:
        # Take this script off the PATH, or a `bazel` that is named would be this one again.
        setup, program = 'PATH="${PATH#*:}"', str(layout.users_bazel or name)
    else:
        # conda-forge's own wrapper splits arguments at blanks, and its binary needs the install
        # base that the package ships.
        prefix = layout.toolchain.prefix("bazel")
        (install_base,) = (prefix / "share" / "bazel" / "install").iterdir()
        keep_ahead(install_base)
        startup.append(f"--install_base={install_base}")
        setup = f"export JAVA_HOME={shlex.quote(str(prefix / 'lib' / 'jvm'))}"
        program = str(prefix / "bin" / "bazel-real")
    locale = locale_folder(layout)
    script = [
        "#!/bin/bash",
        f"export LOCPATH={shlex.quote(str(locale))}" if locale else "",
        setup,
        f"[[ $* == --version ]] && exec {shlex.quote(program)} --version",
        f'exec {shlex.join([program, *startup])} "$@"',
    ]
    write_text(folder / "bin" / "bazel", "\n".join(script) + "\n", executable=True)


def keep_ahead(install_base: Path) -> None:
    """Bazel calls its files corrupt unless they are dated nine years ahead; a package's dates age."""
    marker, now = install_base / "A-server.jar", time.time()
    if marker.stat().st_mtime < now + 9.5 * _YEAR:
        files = (path for path in install_base.rglob("*") if path.is_file())
        for path in sorted(files, key=lambda path: path == marker):
            os.utime(path, (now, now + 11 * _YEAR))


def _options(layout: Layout, engine: str, jobs: int) -> list[str]:
    """`common` lines come first, so that a project's `build` lines and its flags still win."""
    options = [f"--jobs={jobs}", "--local_termination_grace_seconds=1"]
    options.append("--max_test_output_bytes=1048576")  # The run's folder gets the whole log.
    options.append("--remote_download_regex=.*/test[.](xml|log)")  # Results are read from these.
    if not layout.settings.text("TFCI_BAZEL_BIN"):
        # The size limit may take a file from the disk cache that Bazel 7 still counts on.
        options.append("--experimental_remote_cache_eviction_retries=2")
    options += layout.target_options
    if layout.uses_glue:
        options.append(f"--override_repository=tfci={layout.support / 'glue'}")
    if detected_binutils(layout):
        options.append("--nostart_end_lib")  # The locked linker does not have it.
    if "cc" in layout.groups and not inherits_image(layout, engine):
        # In a container the path is the same for everyone, and so are the keys of cached actions.
        path = str((layout.tools if engine == "host" else TOOLS_MOUNT) / "bin")
        if not layout.uses_glue:  # Its rules may take the first python3 that they find.
            python = layout.python(layout.settings.text("TFCI_PYTHON_VERSION")) / "bin"
            path = ":".join([*detected_binutils(layout), str(python), path])
        elif configured(layout.settings):
            path = _SHARED_PATH if engine == "host" else f"{path}:{_SHARED_PATH}"
        options += ["--incompatible_strict_action_env"]
        options += [f"--action_env=PATH={path}", f"--host_action_env=PATH={path}"]
    return options


def _jvm_options(env: Mapping[str, str], jobs: int) -> list[str]:
    # On a small machine, the optimising JIT takes more CPU from the compilers than it gives back.
    options = ["-XX:TieredStopAtLevel=1"] if jobs <= 4 else []
    store = Path(env["SSL_CERT_FILE"]).with_suffix(".jks")
    if store.exists():
        options.append(f"-Djavax.net.ssl.trustStore={store}")
        options.append(f"-Djavax.net.ssl.trustStorePassword={TRUST_STORE_PASSWORD}")
    # Downloads read the proxy variables themselves, password included. gRPC reads only these.
    for scheme in ("http", "https"):
        proxy = env.get(f"{scheme}_proxy") or env.get(f"{scheme.upper()}_PROXY", "")
        try:
            url = urllib.parse.urlsplit(proxy if "://" in proxy else f"//{proxy}")
            if url.hostname:
                options.append(f"-D{scheme}.proxyHost={url.hostname}")
                options.append(f"-D{scheme}.proxyPort={url.port or 80}")
        except ValueError:
            continue  # Bazel names the malformed variable if it ever needs it.
    direct = (env.get("no_proxy") or env.get("NO_PROXY", "")).replace(",", " ").split()
    if direct:
        hosts = [form for host in direct for form in (host.lstrip("."), f"*.{host.lstrip('.')}")]
        options.append(f"-Dhttp.nonProxyHosts={'|'.join(['localhost', '127.*', *hosts])}")
    return options
