#!/usr/bin/env bash
# The checks that are too slow for ci/test.sh. Usage: ci/full.sh [tests [PYTEST_ARGS...] | benchmarks]
set -euo pipefail
cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.."
part=${1:-all}
if [[ ! $part =~ ^(all|tests|benchmarks)$ ]]; then
  echo "There is no part '$part'. Usage: ci/full.sh [tests [PYTEST_ARGS...] | benchmarks]" >&2
  exit 2
fi
status=0
if [[ $part != benchmarks ]]; then
  ci/dev.sh -m pytest -m slow "${@:2}" || status=1
fi
if [[ $part != tests ]]; then
  ci/dev.sh benchmarks/audit.py || status=1
  ci/dev.sh benchmarks/pipeline.py || status=1
  ci/dev.sh benchmarks/matrix.py || status=1
  ci/dev.sh benchmarks/release.py || status=1
  benchmarks/framework.sh || status=1
fi
exit "$status"
