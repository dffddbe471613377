#!/usr/bin/env bash
# Sets itself up and runs the tests: linters, types, the framework through the drivers, the toolkit.
# Arguments go to pytest.
set -euo pipefail
cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.."
exec ci/dev.sh -m pytest -m "not slow" "$@"
