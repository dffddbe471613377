#!/usr/bin/env bash
# Runs tfci from this checkout. It needs bash and Python 3.10 or later, and installs the rest.
set -euo pipefail
here=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd -P)
python=${PYTHON:-python3}
if ! command -v "$python" >/dev/null; then
  echo "tfci: error: $python was not found. Install Python 3.10 or later, or name one in PYTHON." >&2
  exit 3
fi
# -I and -S keep the machine's own Python packages and variables out.
exec "$python" -I -S "$here/launch.py" "$@"
