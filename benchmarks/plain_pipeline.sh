#!/usr/bin/env bash
# The peer of `tfci wheel`: the same toolchain and the same checks, as one would script them.
# pipeline.py runs it in a checkout, on the host, with the locked tools on its PATH.
set -euo pipefail
out=$1
tools=$HERMETIC_PREFIX_TOOLS/bin/python3
python=$HERMETIC_PREFIX_PY311_TEST
rm -rf "$out"

plugins=(examples/filesystem_plugin/memory_plugin.so tensorflow/python/tests/files/changed_plugin.so)
bazel build --config=release_cpu_linux //tensorflow/tools/pip_package:wheel "${plugins[@]}"
"$tools" -m auditwheel repair --plat manylinux2014_x86_64 -w "$out" bazel-bin/tensorflow/tools/pip_package/wheel_house/*.whl
wheel=$(echo "$out"/*.whl)
test "$(stat -c %s "$wheel")" -le $((14 << 20))
"$tools" -m twine check --strict "$wheel"
"$python/bin/python3" -m venv "$out/venv"
# To the peer's advantage, nothing is downloaded, and the test packages are only linked in.
"$out/venv/bin/python" -m pip install --quiet --no-index --find-links "$python/wheelhouse" "$wheel"
"$out/venv/bin/python" -I -c "$TFCI_WHL_IMPORT_CODE"
echo "$python/lib/python3.11/site-packages" >"$out/venv/lib/python3.11/site-packages/tests.pth"
cp -r --parents examples tensorflow/{core/exchange/testdata,python/tests} tensorflow/tools/{oracle,pip_package} "$out"
(cd bazel-bin && cp --parents "${plugins[@]}" "$out")
cd "$out"
# These are the wheel's test suites. pipeline.py sees to it that both sides ran the same cases.
venv/bin/python -I -m pytest -q -p no:cacheprovider --junitxml=junit.xml \
  tensorflow/python/tests/*_test.py tensorflow/python/tests/files/plugin_test.py \
  tensorflow/tools/oracle/consistency_test.py
