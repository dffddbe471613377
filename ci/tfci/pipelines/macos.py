"""The preparations that `TFCI_MACOS_*` ask for. They run on the host, and none was ever tried."""

from __future__ import annotations

from tfci.base.errors import UsageError
from tfci.engine import Command, Step, Word
from tfci.runner.layout import Layout

_STEM = "TFCI_MACOS_"
_NEEDS = {
    "BAZEL_TEST_DIR_ENABLE": ["TFCI_MACOS_BAZEL_TEST_DIR_PATH"],
    "CROSS_COMPILE_ENABLE": [
        "TFCI_MACOS_CROSS_COMPILE_SDK_SOURCE",
        "TFCI_MACOS_CROSS_COMPILE_SDK_DEST",
    ],
    "INSTALL_BAZELISK_ENABLE": ["TFCI_MACOS_INSTALL_BAZELISK_URL", "TFCI_BAZEL_BIN"],
}


def check_settings(layout: Layout) -> None:
    settings = layout.settings
    if layout.target.system != "macos":
        for name, value in settings.values.items():
            if name.startswith(_STEM) and value.text not in ("", "0"):
                settings.warnings.append(f"{value.origin}: {name} has an effect only for macOS.")
        return
    for switch, needs in _NEEDS.items():
        for name in needs if settings.on(_STEM + switch) else ():
            if not settings.text(name):
                raise UsageError(
                    f"{settings.values[_STEM + switch].origin}: {_STEM}{switch} is on, but {name} is empty.",
                    hint=f"Set {name}, or turn {_STEM}{switch} off.",
                )


def steps(layout: Layout) -> list[Step]:
    settings = layout.settings
    if layout.target.system != "macos":
        return []
    source, sdk = (settings.path(f"{_STEM}CROSS_COMPILE_SDK_{end}") for end in ("SOURCE", "DEST"))
    bazelisk, python = layout.downloaded_bazel, settings.text("TFCI_PYTHON_VERSION")
    download: list[Word] = ["curl", "--fail", "--location", "--proto", "=https", "--create-dirs"]
    download += ["--output", bazelisk, "--url", settings.text(f"{_STEM}INSTALL_BAZELISK_URL")]

    def step(switch: str, name: str, does: str, *lines: list[Word]) -> list[Step]:
        commands = [Command(argv, on_host=True) for argv in lines]
        return (
            [Step(name=name, does=does, commands=commands)] if settings.on(_STEM + switch) else []
        )

    return [
        *step(
            "INSTALL_BAZELISK_ENABLE",
            "bazelisk",
            "download Bazelisk into the cache",
            download,
            ["chmod", "+x", bazelisk],
        ),
        *step("UPGRADE_PYENV_ENABLE", "pyenv", "upgrade pyenv", ["brew", "upgrade", "pyenv"]),
        *step(
            "PYENV_INSTALL_ENABLE",
            "pyenv python",
            f"install Python {python} with pyenv",
            ["pyenv", "install", "--skip-existing", python],
        ),
        *step(
            "TWINE_INSTALL_ENABLE",
            "twine",
            "see that the locked twine is installed",
            [layout.tools / "bin" / "python3", "-I", "-m", "twine", "--version"],
        ),
        *step(
            "BAZEL_TEST_DIR_ENABLE",
            "test folder",
            "make the folder for tests' temporary files",
            ["mkdir", "-p", settings.path(f"{_STEM}BAZEL_TEST_DIR_PATH")],
        ),
        *step(
            "CROSS_COMPILE_ENABLE",
            "sdk",
            "copy the SDK's headers and frameworks, for a cross compiler",
            ["mkdir", "-p", sdk],
            ["cp", "-R", source / "usr", source / "System", sdk],
        ),
    ]
