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
      DRIVER: ${{ matrix.driver }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/cache@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: build_output/cache
          key: bazel-${{ matrix.driver }}-${{ matrix.python }}-${{ github.sha }}
          restore-keys: |
            bazel-${{ matrix.driver }}-${{ matrix.python }}-
            bazel-
      - run: '"ci/$DRIVER.sh"'
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: always()
        with:
          name: ${{ matrix.driver }}-${{ matrix.python }}
          path: |
            build_output/*
            !build_output/cache

  tests:
    name: tests
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: sudo apt-get update && sudo apt-get install --yes qemu-user-static
      - run: ci/test.sh
