"""Tests and benchmarks a built wheel on a machine with a GPU. It needs no Bazel and no network.

The Python that runs it needs NumPy, cuBLAS 13 and cuDNN 9. scikit-learn adds the examples, and
PyTorch a second column of timings. The wheel is unpacked into a temporary folder, not installed.
"""

from __future__ import annotations

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

HERE = Path(__file__).absolute().parent
_PROBE = """
import gpu_support as s, sys
print(s.why_no_gpu() or s.gpu_name())
sys.exit(4 if s.commands.has_broken_gpu() else 3 if s.why_no_gpu() else 0)
"""


def check(site: str, emulation: list[str], *, timed: bool) -> int:
    paths = [site, str(HERE), *filter(None, [os.environ.get("PYTHONPATH")])]
    env = os.environ | {
        "PYTHONPATH": os.pathsep.join(paths),
        "PYTHONDONTWRITEBYTECODE": "1",
        "TF_GPU_EMULATION": shlex.join(map(os.path.abspath, emulation)),
    }
    probe = subprocess.run(
        [sys.executable, "-c", _PROBE], env=env, cwd=site, capture_output=True, text=True
    )
    if probe.returncode == 3:
        print(f"GPU tests: not run. There is no GPU to use: {probe.stdout.strip()}.")
        return 3
    if probe.returncode == 4:
        print(f"Tests FAILED: there is a GPU, but it cannot be used: {probe.stdout.strip()}.")
        return 1
    if probe.returncode:
        cause = probe.stderr.strip().rpartition("\n")[2]
        print(f"GPU tests: not run. This Python cannot import the wheel: {cause}")
        return 2
    device = probe.stdout.strip()
    print(f"Device: {device}", flush=True)
    tests = ["-m", "unittest", "-v", *sorted(path.stem for path in HERE.glob("*_test.py"))]
    failed = subprocess.run([sys.executable, *tests], env=env, cwd=site).returncode
    print(f"Tests {'FAILED' if failed else 'passed'} on: {device}", flush=True)
    if not failed and timed:
        failed = subprocess.run([sys.executable, HERE / "benchmark.py"], env=env).returncode
    return 1 if failed else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    parser.add_argument("--no-benchmark", action="store_true", help="only run the tests")
    parser.add_argument(
        "--emulation",
        nargs=3,
        default=[],
        metavar="LIB",
        help="try this script with the files of //tensorflow/tools/gpu:emulation, and time nothing",
    )
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as site:
        try:
            with zipfile.ZipFile(args.wheel) as wheel:
                wheel.getinfo("tensorflow/__init__.py")
                wheel.extractall(site)
        except (OSError, KeyError, zipfile.BadZipFile) as error:
            parser.error(f"{args.wheel} is not a wheel of this project: {error}")
        return check(site, args.emulation, timed=not (args.no_benchmark or args.emulation))


if __name__ == "__main__":
    sys.exit(main())
