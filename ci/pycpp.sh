#!/usr/bin/env bash
# Runs the filtered Python and C++ suites: TFCI=py311,linux_x86 ci/pycpp.sh
here=$(dirname -- "${BASH_SOURCE[0]}")
exec "$here/tfci.sh" --project "$here/.." pycpp "$@"
