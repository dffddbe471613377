#!/usr/bin/env bash
# Runs Python in a venv with the pinned development packages, which it installs the first time.
# For example: ci/dev.sh -m pytest ci/tests/unit
set -euo pipefail
here=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd -P)
venv=$("$here/tfci.sh" --development-venv)
unset PYTHONDONTWRITEBYTECODE
PYTHONPATH=$here exec "$venv/bin/python" "$@"
