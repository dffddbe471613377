"""The CPUs and memory at hand, and the jobs that fit them."""

import os
import sys

import pytest

from tfci.backends.bazel.launcher import job_count
from tfci.runner.agent import limits

GIB = 1 << 30


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        (
            "0::/a/b",
            {
                "a/cpu.max": "50000 100000",
                "a/b/cpu.max": "max 100000",
                "a/b/memory.max": str(GIB),
                "a/memory.max": "max",
            },
        ),
        (
            "2:cpu,cpuacct:/a\n1:memory:/seen/from/the/host",
            {
                "cpu,cpuacct/a/cpu.cfs_quota_us": "100000",
                "cpu,cpuacct/a/cpu.cfs_period_us": "100000",
                "memory/memory.limit_in_bytes": str(GIB),
            },
        ),
    ],
)
def test_limits_come_from_either_kind_of_cgroup(tmp_path, membership, files):
    for name, text in {"self/cgroup": membership, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert limits(tmp_path, tmp_path) == (1, GIB)


def test_a_mac_has_neither_cgroups_nor_an_affinity(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.delattr(os, "sched_getaffinity")
    cpus, memory = limits(tmp_path, tmp_path)
    assert cpus == os.cpu_count()
    assert memory > GIB


@pytest.mark.parametrize(("cpus", "gib", "jobs"), [(2, 24, 2), (64, 6, 4), (8, 1, 1)])
def test_jobs_fit_both_cpus_and_memory(cpus, gib, jobs):
    assert job_count(cpus, gib * GIB) == jobs
