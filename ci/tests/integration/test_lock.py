"""`tfci lock`, against the real indexes."""

import shutil
import time
from dataclasses import replace

import pytest

from tfci.backends.bazel.launcher import keep_ahead
from tfci.base import resources
from tfci.toolchain import lock

LOCK = "third_party/toolchain.lock.json"


def groups(project, name=LOCK):
    return lock.read(project.root / name).groups


def versions(group):
    return {package.name: package.version for package in (*group.packages, *group.pypi)}


@pytest.mark.slow
def test_add_keep_update_and_remove(fresh):
    def run(*arguments):
        fresh.tfci("lock", "--group", "images", *arguments).expect(0)
        return groups(fresh)["images"]

    fresh.tfci("lock", "--group", "images", "zlib=1.2.13").expect(
        0, "+ zlib 1.2.13", "add images to TFCI_TOOLCHAIN_GROUPS"
    )
    assert "://" not in (fresh.root / LOCK).read_text()
    first = run("zlib>=1.2")  # A newer one is allowed, but nothing needs it.
    assert versions(first)["zlib"] == "1.2.13"
    second = run("bzip2")
    assert set(first.packages) < set(second.packages)
    third = run("--update", "zlib")
    assert versions(third)["zlib"] > "1.3"
    assert third.specs == ["zlib>=1.2", "bzip2"]
    assert versions(run("--remove", "zlib")).keys() >= {"bzip2"}
    assert "zlib" not in versions(groups(fresh)["images"])
    assert versions(run("--no-deps")).keys() == {"bzip2"}
    fresh.tfci("lock").expect(0, "images         project  bzip2", "bazel          default")
    fresh.tfci("lock", "--group", "images", "--remove").expect(0)
    assert groups(fresh) == {}


def test_a_default_group_is_copied_with_its_other_pins(fresh):
    fresh.tfci("lock", "--group", "py311-test", "--pypi", "six==1.16.0").expect(0, "+ six")
    before, after = lock.load().groups["py311-test"], groups(fresh)["py311-test"]
    assert groups(fresh).keys() == {"py311-test"}
    assert versions(after) == versions(before) | {"six": "1.16.0"}
    fresh.tfci("lock", "--group", "py311-test", "--pypi", "pytest<8").expect(0)
    moved = versions(groups(fresh)["py311-test"])
    assert moved["pytest"].startswith("7.")
    assert moved["numpy"] == versions(before)["numpy"]


def test_another_file_can_be_edited(fresh):
    shutil.copyfile(resources.DEFAULT_LOCK, fresh.root / "other.json")
    fresh.tfci("lock", "--lock", "other.json", "--group", "cuda", "--remove").expect(0)
    assert groups(fresh, "other.json") == {
        n: g for n, g in lock.load().groups.items() if n != "cuda"
    }
    assert not (fresh.root / LOCK).exists()


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        (["zlib"], "No group is named"),
        (["--group", "../x", "zlib"], "malformed"),
        (["--python", "311"], "like 3.12"),
        (["--python", "3.9", "zlib"], "stands alone"),
        (["--pypi"], "names no package"),
        (["--pypi", "not a name"], "not a Python requirement"),
        (["--pypi", "six @ https://wheels.invalid/six.whl"], "holds no URLs"),
        (["--group", "cc", "--pypi", "six"], "has no Python"),
        (["--group", "py311-test", "zlib"], "Use --group py311"),
        (["--group", "cc", "--remove", "zlib"], "does not ask for it"),
        (["--group", "cc", "--remove"], "has no group 'cc'"),
        (["--group", "bazl", "--update"], "Did you mean bazel?"),
        (["--group", "images", "zlib=99"], "Cannot resolve zlib=99"),
    ],
)
def test_a_bad_request_changes_nothing(fresh, arguments, phrase):
    fresh.tfci("lock", *arguments).expect(2, phrase)
    assert not (fresh.root / LOCK).exists()


def test_an_older_bazel_package_is_dated_ahead_again(tmp_path):
    files = [tmp_path / "A-server.jar", tmp_path / "tools" / "BUILD"]
    files[1].parent.mkdir()
    for path in files:
        path.touch()
    keep_ahead(tmp_path)
    assert min(path.stat().st_mtime for path in files) > time.time() + 10 * 365 * 86400


@pytest.mark.slow
def test_a_pypi_package_goes_to_every_python_and_to_a_new_one(fresh):
    fresh.tfci("lock", "--pypi", "six").expect(0)
    assert groups(fresh).keys() == {f"py3{minor}-test" for minor in range(10, 15)}
    fresh.tfci("lock", "--python", "3.9").expect(0, "Wrote envs/py39")
    # The default lock has that Python itself, for verify, but none of its test packages.
    assert groups(fresh).keys() == {f"py3{minor}-test" for minor in range(9, 15)}
    assert groups(fresh)["py39-test"].extends == "py39"
    assert all("six" in versions(group) for group in groups(fresh).values())
    fresh.tfci("wheel", "--dry-run", TFCI="py39,linux_x86").expect(0, "py39-test")


@pytest.mark.slow
def test_update_moves_every_group_of_the_project(fresh):
    fresh.tfci("lock", "--group", "py311-test", "--pypi", "six==1.15.0").expect(0)
    loose = replace(groups(fresh)["py311-test"], pypi_specs=["six"])
    lock.write(lock.Lock(groups={"py311-test": loose}), fresh.root / LOCK)
    fresh.tfci("lock", "--update").expect(0, "six (PyPI) 1.15.0 -> ")


@pytest.mark.slow
@pytest.mark.bazel
def test_another_bazel_can_be_locked(fresh):
    fresh.write(".bazelversion", "7.6.1\n")
    fresh.tfci("wheel", "--dry-run").expect(0, "Bazel 7.6.1 through bazelisk")
    fresh.tfci("lock", "--group", "bazel", "bazel=7.6.1").expect(0, "-> 7.6.1")
    assert versions(groups(fresh)["bazel"])["openjdk"] == lock.load().version_of("bazel", "openjdk")
    fresh.tfci("any", "--mode", "build", "//:add").expect(0, "1 target built")


@pytest.mark.slow
@pytest.mark.parametrize("version", ["8.7.0", "9.0.0"])
def test_a_bazel_is_locked_whether_or_not_its_java_tools_are_served(fresh, version):
    (fresh.root / ".bazelversion").unlink()
    fresh.write("MODULE.bazel", 'bazel_dep(name = "platforms")\n')
    result = fresh.tfci("lock", "--group", "bazel", f"bazel={version}").expect(0)
    assert "TFCI_TOOLCHAIN_GROUPS" not in result.text
    assert versions(groups(fresh)["bazel"])["bazel"] == version
    fresh.tfci("wheel", "--dry-run").expect(0, f"use Bazel {version} from the lock\n")


@pytest.mark.slow
def test_a_package_from_npm_is_pinned_by_its_hash(fresh):
    (shipped,) = lock.load().group("bazelisk").npm
    spec = f"{shipped.name}@{shipped.version}"
    fresh.tfci("lock", "--group", "bazelisk", "--npm", "--remove", shipped.name).expect(0, "- @")
    fresh.tfci("lock", "--group", "bazelisk", "--npm", spec).expect(0, "+ @bazel/bazelisk (npm)")
    assert groups(fresh)["bazelisk"].npm == [shipped]
    fresh.tfci("lock", "--group", "bazelisk", "--npm", "../x").expect(2, "is not an npm package")
    other = replace(groups(fresh)["bazelisk"], npm=[replace(shipped, sha256="0" * 64)])
    lock.write(lock.Lock(groups={"bazelisk": other}), fresh.root / LOCK)
    fresh.tfci("doctor", USE_BAZEL_VERSION="6.5.0").expect(3, f"has the hash {shipped.sha256}")
