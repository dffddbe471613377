# ci/tests/integration/test_framework_neighbours.py runs these, in a venv with their packages.
filegroup(
    name = "programs",
    srcs = glob(["*.py"]),
)
