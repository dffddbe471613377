#!/usr/bin/env bash
# Finds the first bad commit, in a worktree of its own.
here=$(dirname -- "${BASH_SOURCE[0]}")
exec "$here/tfci.sh" --project "$here/.." bisect "$@"
