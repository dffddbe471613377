#!/usr/bin/env bash
# Builds, tests or runs chosen targets: TFCI=py311,linux_x86 ci/any.sh //some:test
here=$(dirname -- "${BASH_SOURCE[0]}")
exec "$here/tfci.sh" --project "$here/.." any "$@"
