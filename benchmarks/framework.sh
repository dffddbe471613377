#!/usr/bin/env bash
# Builds the wheel, and runs benchmarks beside tensorflow-cpu, each in a new venv.
# Usage: benchmarks/framework.sh [runtime] [arrays] [kernels] [models] [data] [images] [keras_steps] [serving]
set -euo pipefail
cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.."
(($#)) || set -- runtime arrays kernels models data images keras_steps serving
scratch=$(mktemp -d)
trap 'rm -rf -- "$scratch"' EXIT
export TFCI=py311,linux_x86,no_docker TFCI_OUTPUT_DIR=$scratch/output

ci/wheel.sh
for side in ours original; do
  ci/tfci.sh shell -- python3 -m venv "$scratch/$side"
done
"$scratch/ours/bin/pip" install --quiet "$TFCI_OUTPUT_DIR"/*.whl keras==3.16.0
"$scratch/original/bin/pip" install --quiet tensorflow-cpu==2.22.0 keras==3.16.0
"$scratch/original/bin/pip" install --quiet --no-deps basic-pitch==0.4.0 guesslang==2.2.1

status=0
for name in "$@"; do
  TF_ORACLE_PYTHON=$scratch/original/bin/python "$scratch/ours/bin/python" "benchmarks/$name.py" || status=1
done
exit "$status"
