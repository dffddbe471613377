#!/usr/bin/env bash
# Builds, audits, size-checks and tests the wheel: TFCI=py311,linux_x86 ci/wheel.sh
here=$(dirname -- "${BASH_SOURCE[0]}")
exec "$here/tfci.sh" --project "$here/.." wheel "$@"
