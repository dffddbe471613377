#!/usr/bin/env bash
# Runs the linters on the files that this branch changed.
here=$(dirname -- "${BASH_SOURCE[0]}")
exec "$here/tfci.sh" --project "$here/.." code-check --changed "$@"
