#!/usr/bin/env bash
# Publishes the artifacts that passed.
here=$(dirname -- "${BASH_SOURCE[0]}")
exec "$here/tfci.sh" --project "$here/.." upload "$@"
