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
summary=()
# A failure does not stop the later checks. Hours of output may follow it, so the end names it again.
check() {
  local began=$SECONDS verdict=passed
  "$@" || verdict=FAILED status=1
  summary+=("$verdict in $((SECONDS - began)) s: $*")
}

if [[ $part != benchmarks ]]; then
  check ci/dev.sh -m pytest -m slow "${@:2}"
fi
if [[ $part != tests ]]; then
  for name in audit pipeline matrix release; do
    check ci/dev.sh "benchmarks/$name.py"
  done
  check benchmarks/framework.sh
fi
printf '%s\n' "${summary[@]}" "In all: $((SECONDS / 60)) min $((SECONDS % 60)) s"
exit "$status"
