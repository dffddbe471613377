#!/usr/bin/env bash
# Makes wheels that only install the real one.
here=$(dirname -- "${BASH_SOURCE[0]}")
exec "$here/tfci.sh" --project "$here/.." installer-wheel "$@"
