#!/usr/bin/env bash
# Runs the linters and the build hygiene checks on the whole tree.
here=$(dirname -- "${BASH_SOURCE[0]}")
exec "$here/tfci.sh" --project "$here/.." code-check "$@"
