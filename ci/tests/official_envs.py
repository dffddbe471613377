"""The env files of workspaces/official, and what plain bash makes of them."""

import os
import subprocess

from harness import clean_environ

PYTHONS = ["py39", "py310", "py311", "py312", "py313"]
PLATFORMS = [
    "linux_x86",
    "linux_x86_cuda",
    "linux_x86_tpu",
    "linux_arm64",
    "linux_arm64_onednn",
    "linux_arm64_cross_compile",
    "macos_arm64",
    "windows_x86_2022",
    "windows_x86_ml_actions",
]
OUTSIDE = {"KOKORO_KEYSTORE_DIR": "/keys", "TFCI_CACHE_DIR": None}
PLAIN_BASH = """
set -ae
netsh() { :; }
for name in ci_default ${TFCI//,/ }; do source "ci/official/envs/$name" >&2; done
env -0
"""


def under_bash(official, listing, **variables):
    environ = clean_environ(TFCI=listing, **OUTSIDE, **variables)
    said = subprocess.run(
        ["bash", "-c", PLAIN_BASH], cwd=official.root, env=environ, capture_output=True, check=True
    )
    pairs = (item.split("=", 1) for item in os.fsdecode(said.stdout).split("\0") if item)
    values = {name: value for name, value in pairs if name.startswith("TFCI_")}
    return values | {"TFCI_GIT_DIR": str(official.root)}
