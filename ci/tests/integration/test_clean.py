"""`tfci clean` and the size limits, always on a cache of the test's own."""

import contextlib
import json
import os
import shlex
import subprocess
import time

import pytest

from harness import CACHE, CONTAINER, clean_environ, processes_with, wait_until
from tfci.base.cache import Cache
from tfci.base.files import locked, remove_tree, sha256_file, write_text
from tfci.cli.context import Context
from tfci.release import receipts

MIB = 1 << 20
QUICK_RUN = ("code-check", "--changed", "HEAD")
"""A pipeline that starts no Bazel."""


def fill(path, mebibytes=1):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(os.urandom(int(mebibytes * MIB)))
    return path


def age(path, days):
    os.utime(path, (time.time() - days * 86400,) * 2)
    return path


class Store:
    """Makes entries as tfci does, in a cache that no other test shares."""

    def __init__(self, project, root):
        self.project, self.cache = project, Cache(root)
        self.cache.create()
        write_text(project.output / ".lock", "")

    def tfci(self, *arguments, **variables):
        return self.project.tfci(*arguments, TFCI_CACHE_DIR=self.cache.root, **variables)

    def toolchain(self, name, days=0, link=None):
        prefix = self.cache.toolchains / f"{name}-0123456789ab"
        with self.cache.making(prefix):
            os.link(link, prefix / "data") if link else fill(prefix / "data")
        return age(prefix, days)

    def package(self, name, days=0):
        folder = self.cache.packages / f"{name}-1.0-0"
        with self.cache.using(self.cache.packages):
            write_text(folder / "info" / "index.json", "{}")
            write_text(folder.with_name(f"{folder.name}.lock"), "")
            fill(folder / "data")
        return age(folder, days)

    def work(self, checkout, days=0):
        work = self.cache.work(checkout)
        with self.cache.using(work):
            fill(work / "host" / "bazel" / "data").parent.chmod(0o555)
            write_text(work / "checkout", str(checkout))
            write_text(work / "activity", "")
            age(work / "activity", days)
        return work

    def run(self, number, days=0):
        folder = self.project.output / "runs" / f"2020010{number}T000000.000000-wheel"
        age(fill(folder / "logs" / "01.log").parent, days)
        return folder

    def previous(self, days=0):
        wheel = fill(self.project.output / "previous" / "a-1-py3-none-any.whl")
        receipt = receipts.Receipt(file=wheel.name, sha256=sha256_file(wheel), size=0)
        receipts.save(receipt, wheel.parent)
        return age(wheel, days)

    def disk_cache(self, digit, days=0):
        return age(fill(self.project.output / "cache" / "cas" / (digit * 2) / (digit * 64)), days)


@pytest.fixture
def store(fresh, tmp_path):
    return Store(fresh, tmp_path / "my cache")


def existing(paths):
    return [path for path in paths if path.exists()]


def test_it_frees_this_checkout_and_with_all_the_rest_but_never_the_users_files(store, tmp_path):
    root, out, cache = store.project.root, store.project.output, store.cache.root
    own = [store.work(root), store.work(tmp_path / "gone"), store.run(1), store.previous()]
    own += [store.disk_cache("a"), fill(cache / "checkouts/.tfci-removing-0123456789ab/x").parent]
    shared = [store.work(tmp_path), store.toolchain("cc"), store.package("gcc")]
    with store.cache.using(store.cache.store):
        shared.append(fill(cache / "store/files" / ("a" * 64)))
    names = "notes.txt toolchains/mine-0123456789ab/cc checkouts/0123456789ab/a host/a packages/a/b"
    names += " packages/my-1-0.lock packages/my-1-0/data store/files/mine.whl podman/root/a"
    users = [fill(cache / name, 0.01) for name in names.split()]
    names = "a.whl notes.txt runs/mine/logs/a previous/mine.whl cache/cas/aa/mine cache/mine"
    users += [fill(out / name, 0.01) for name in names.split()]
    users += [store.run(2), fill(tmp_path / "elsewhere" / "data")]
    (own[0] / "link").symlink_to(tmp_path / "elsewhere")
    (root / "bazel-out").symlink_to(own[0] / "host")
    (root / "bazel-mine").symlink_to(tmp_path / "elsewhere")

    store.tfci("clean", "--dry-run", "--all").expect(0, "Would free 10.", "toolchains")
    assert existing(own + shared) == own + shared
    store.tfci("clean", TFCI=None).expect(0, "Freed 6.", "kept; --all frees it")
    assert existing(own + shared) == shared
    assert [path.name for path in root.glob("bazel-*")] == ["bazel-mine"]
    store.tfci("clean", "--all").expect(0, "Freed 4.")
    assert not existing(shared)
    assert existing(users) == users


def test_the_compiler_cache_goes_only_with_all_and_only_while_no_run_may_use_it(store):
    folder = store.cache.ccache / "everyday"
    compiled, users = fill(folder / "a" / "b" / "object"), fill(folder / "mine", 0.01)
    with store.cache.using(store.cache.store):
        store.tfci("clean", "--all").expect(0, "the compiler cache", "in use")
    store.tfci("clean").expect(0, "kept; --all frees it")
    assert compiled.exists()
    store.tfci("clean", "--all").expect(0)
    assert existing([compiled, users]) == [users]


def test_it_spares_what_a_run_is_using(store):
    cache, out = store.cache, store.project.output
    used = [store.work(store.project.root), store.toolchain("cc"), store.package("gcc")]
    used += [store.run(1), store.previous(), store.disk_cache("a"), store.run(2)]
    idle = store.toolchain("py310")
    with (
        cache.using(used[0]),
        cache.using(used[1]),
        cache.using(cache.packages),
        locked(out / ".lock"),
    ):
        store.tfci("clean", "--all").expect(0, "in use", "Freed 1.0 MiB")
    assert existing([*used, idle]) == used


def test_with_nothing_to_free_it_makes_nothing(fresh, tmp_path):
    fresh.tfci("clean", "--all", TFCI_CACHE_DIR=tmp_path / "none").expect(0, "Freed 0 B")
    assert not existing([tmp_path / "none", fresh.output])


def test_vanished_checkouts_go_first_and_then_the_least_recently_used(store, tmp_path):
    order = [store.work(tmp_path / "gone"), store.toolchain("old", 9), store.disk_cache("a", 8)]
    order += [store.work(tmp_path, 7), store.disk_cache("b", 2), store.toolchain("new", 1)]
    for kept in (6, 5, 3, 1):
        store.tfci("clean", "--to-limits", TFCI_CACHE_SIZE_LIMIT=f"{kept + 0.8}M").expect(0)
        assert existing(order) == order[-kept:]


def test_hard_links_count_once(store):
    package = store.package("gcc", 9)
    linked = [package, *(store.toolchain(n, 5, link=package / "data") for n in ("a", "b"))]
    newer = store.toolchain("c")
    store.tfci("clean", "--to-limits", TFCI_CACHE_SIZE_LIMIT="2.5M").expect(0, "Freed 0 B")
    store.tfci("clean", "--to-limits", TFCI_CACHE_SIZE_LIMIT="1.5M").expect(0, "Freed 1.0 MiB")
    assert existing([*linked, newer]) == [newer]


def test_a_process_that_took_a_dead_servers_id_is_left_alone(store):
    with subprocess.Popen(["sleep", "60"]) as bystander:
        try:
            work = store.cache.work(store.project.root)
            write_text(work / "host/bazel/server/server.pid.txt", str(bystander.pid))
            store.work(store.project.root)
            store.tfci("clean").expect(0)
            assert not work.exists()
            assert bystander.poll() is None
        finally:
            bystander.kill()


@pytest.fixture
def working(store):
    """A store in which pipelines can run. It links to the usual toolchains; tfci frees no link."""
    store.project.tfci(*QUICK_RUN).expect(0)
    groups = ("tools", "bazel8", "py311-test", "sysroot_2_28")
    with contextlib.closing(Context(clean_environ(), store.project.root).toolchain()) as toolchain:
        toolchain.ensure(*groups)
    needed = map(toolchain.prefix, groups)
    for entry in [*needed, *CACHE.host.iterdir()]:
        link = store.cache.root / entry.relative_to(CACHE.root)
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(entry)
    store.project.append("envs/ci_default", "TFCI_TOOLCHAIN_GROUPS=\n")
    yield store
    store.tfci("clean", "--all").expect(0)


def test_a_run_enforces_both_limits_but_seldom_measures(working, tmp_path):
    store = working
    old = [store.run(1, 3), store.previous(2), store.toolchain("old", 9), store.disk_cache("a")]
    old.append(store.work(tmp_path / "gone"))
    kept = store.run(2, 1)
    limits = {"TFCI_RUNS_SIZE_LIMIT": "1.9M", "TFCI_CACHE_SIZE_LIMIT": "1k"}
    result = store.tfci(*QUICK_RUN, **limits).expect(0, "Freed 2.0 MiB to keep to TFCI_RUNS_SIZE")
    result.expect(0, "stays despite TFCI_CACHE_SIZE_LIMIT=1k: it is in use")
    assert existing([*old, kept]) == [kept]
    assert result.step("toolchain")["note"] == "in the cache"
    assert list(store.cache.toolchains.glob("support-*"))
    assert store.cache.work(store.project.root).exists()

    limits["TFCI_CACHE_SIZE_LIMIT"] = "1000G"
    assert store.tfci(*QUICK_RUN, **limits).expect(0).step("toolchain")["note"] == "in the cache"
    stamp = store.cache.root / "locks" / "measured.json"
    measured = stamp.read_text()
    assert store.tfci(*QUICK_RUN, **limits).expect(0).record["notes"] == []
    assert stamp.read_text() == measured
    # As if the disk had since filled by more than the limit, or had lost a fifth of that.
    for growth in (2000 << 30, -200 << 30):
        known = json.loads(measured)
        stamp.write_text(json.dumps(known | {"disk_used": known["disk_used"] - growth}))
        store.tfci(*QUICK_RUN, **limits).expect(0)
        assert json.loads(stamp.read_text())["time"] > known["time"]


def test_run_records_stay_under_their_limit_as_they_pile_up(fresh):
    for _ in range(8):
        fresh.tfci(*QUICK_RUN, TFCI_RUNS_SIZE_LIMIT="200k").expect(0)
    runs = sorted(fresh.output.glob("runs/2*"))
    assert 1 < len(runs) < 8
    assert (runs[-1] / "run.json").samefile(fresh.output / "run.json")


@pytest.mark.bazel
def test_it_stops_its_own_bazel_server_and_no_other(working, tiny):
    tiny.tfci("shell", "--", "bazel", "info", "release").expect(0)
    working.project.write("WORKSPACE", "")
    working.tfci("shell", "--", "bazel", "info", "release").expect(0)
    ours, other = (
        f"--output_base={work}/host/bazel"
        for work in (working.cache.work(working.project.root), tiny.work)
    )
    assert processes_with(ours)
    working.tfci("clean").expect(0)
    wait_until(lambda: not processes_with(ours), 10)
    assert processes_with(other)


@pytest.mark.bazel
def test_a_build_survives_losing_files_from_the_disk_cache(tiny, tmp_path):
    tiny.write("a/last.txt", "1")
    tiny.write(
        "a/BUILD",
        'genrule(name = "first", outs = ["1"], cmd = "echo 1 > $@")\n'
        'genrule(name = "last", srcs = ["1", "last.txt"], outs = ["2"], cmd = "cat $(SRCS) > $@")\n',
    )
    build = ("any", "--mode=build", "//a:last", "--", f"--disk_cache={tmp_path / 'disk'}")
    tiny.tfci(*build).expect(0)
    # Bazel now finds this file in the cache, and fetches it only when an action needs it.
    (tiny.root / "bazel-bin/a/1").unlink()
    tiny.tfci(*build).expect(0)
    remove_tree(tmp_path / "disk" / "cas")
    tiny.write("a/last.txt", "2")
    tiny.tfci(*build).expect(0)
    assert (tiny.root / "bazel-bin/a/2").read_text() == "1\n2"


@pytest.mark.container
def test_it_removes_its_own_container_and_no_other(docker, working):
    def container(work):
        return json.loads((work / "docker" / "container.json").read_text())["id"]

    def running():
        return subprocess.check_output(["docker", "ps", "--quiet", "--no-trunc"], text=True)

    project, variables = working.project, {"TFCI": CONTAINER, "TFCI_DOCKER_ENGINE": "docker"}
    project.tfci("shell", "--", "true", **variables).expect(0)
    links = f"--volume={CACHE.toolchains}:{CACHE.toolchains}:ro"
    working.tfci("shell", "--", "true", TFCI_DOCKER_ARGS=shlex.quote(links), **variables).expect(0)
    ours, other = container(working.cache.work(project.root)), container(project.work)
    assert ours in running()
    working.tfci("clean").expect(0)
    assert ours not in running()
    assert other in running()
