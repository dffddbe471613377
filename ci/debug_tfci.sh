#!/usr/bin/env bash
# Shows each setting, with the file and line that set it.
here=$(dirname -- "${BASH_SOURCE[0]}")
exec "$here/tfci.sh" --project "$here/.." env "$@"
