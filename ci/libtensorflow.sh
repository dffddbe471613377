#!/usr/bin/env bash
# Makes and checks the C library archive.
here=$(dirname -- "${BASH_SOURCE[0]}")
exec "$here/tfci.sh" --project "$here/.." libtensorflow "$@"
