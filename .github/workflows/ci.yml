name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  driver:
    name: ${{ matrix.driver }} (${{ matrix.python }})
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        driver: [wheel]
        python: [py310, py311, py312, py313, py314]
        include:
          - {driver: pycpp, python: py311}
          - {driver: libtensorflow, python: py311}
          - {driver: code_check_full, python: py311}
    env:
      TFCI: ${{ matrix.python }},linux_x86,disk_cache
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: build_output/cache
          key: bazel-${{ matrix.driver }}-${{ matrix.python }}-${{ github.sha }}
          restore-keys: |
            bazel-${{ matrix.driver }}-${{ matrix.python }}-
            bazel-
      - run: ci/${{ matrix.driver }}.sh
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: ${{ matrix.driver }}-${{ matrix.python }}
          path: |
            build_output/*
            !build_output/cache

  tests:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: sudo apt-get update && sudo apt-get install --yes qemu-user-static
      - run: ci/test.sh
