"""The variables that commands see: what is listed here, and nothing else of the caller's."""

from __future__ import annotations

import hashlib
from pathlib import Path

from tfci.base import network
from tfci.base.files import replacing
from tfci.runner.layout import Layout
from tfci.settings.variables import VARIABLES


def inherits_image(layout: Layout, engine: str) -> bool:
    """A user's image keeps its own variables and programs: that is what it is for."""
    return engine != "host" and bool(layout.settings.container.image)


def keyed_variables(layout: Layout, engine: str) -> dict[str, str]:
    """Return the variables that may change a result, and so are part of every key."""
    settings = layout.settings
    caller = callers_variables(layout)
    env = {name: text for name, text in settings.harmless().items() if name not in VARIABLES}
    env |= {"USER": "builder", "LANG": "C.UTF-8", "PATH": search_path(layout, engine, [])}
    return env | {name: caller[name] for name in settings.general.pass_env if name in caller}


def neutral_variables(layout: Layout) -> dict[str, str]:
    """Return those that only say where things are kept, and how to reach the network."""
    env = {"HOME": str(layout.home), "UV_CACHE_DIR": str(layout.work / "uv")}
    env |= network.proxies(callers_variables(layout))
    return env | dict.fromkeys(network.CA_VARIABLES, str(_copy_ca_bundle(layout)))


def settings_variables(layout: Layout, engine: str) -> dict[str, str]:
    """Return the settings, for a user's shell and scripts. A value with a secret stays out."""
    settings = layout.settings
    env = {name: text for name, text in settings.harmless().items() if name in VARIABLES}
    python = layout.python(settings.general.python) / "bin"
    return env | {"PATH": search_path(layout, engine, [python])}


def callers_variables(layout: Layout) -> dict[str, str]:
    return {**layout.toolchain.environ, **layout.settings.extra}


def search_path(layout: Layout, engine: str, locked: list[Path]) -> str:
    folders = [*map(str, locked), str(layout.tools / "bin")]
    if inherits_image(layout, engine):
        folders.insert(0, "{inherited}")
    elif engine == "host" and "cc" not in layout.groups:
        # Leaving `cc` out of the groups is how a project asks for the host's compiler.
        folders.append(callers_variables(layout).get("PATH", ""))
    return ":".join(folders)


def _copy_ca_bundle(layout: Layout) -> Path:
    """Return the caller's CA bundle at a place that a container sees, or else the lock's."""
    named = network.ca_bundle(layout.toolchain.environ)
    if not named:
        return layout.tools / "ssl" / "cacert.pem"
    content = Path(named).read_bytes()
    path = layout.work / "certificates" / f"{hashlib.sha256(content).hexdigest()[:12]}.pem"
    if not path.exists():
        with replacing(path) as partial:
            partial.write_bytes(content)
    return path
