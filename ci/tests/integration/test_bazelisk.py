"""A Bazel that the lock lacks comes through the real bazelisk, from a mirror on loopback."""

import functools
import hashlib
import http.server
import json
import shlex
import socket
import subprocess
import threading

import pytest

from harness import CONTAINER, clean_environ, locked_prefix
from support import write_files
from tfci.backends.bazel import version
from tfci.backends.bazel.launcher import install_base, keep_ahead
from tfci.toolchain import lock, npm

pytestmark = pytest.mark.slow


class Mirror(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        self.server.asked.append(self.path)


@pytest.fixture
def mirror(tmp_path):
    folder = tmp_path / "mirror"
    folder.mkdir()
    handler = functools.partial(Mirror, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.asked, server.folder = [], folder
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def publish(mirror, number, text):
    """Return the hash of the file. The mirror's address makes it differ from test to test."""
    content = f"#!/bin/bash\n# {mirror.url}\n{text}\n"
    write_files(mirror.folder, {f"{number}/bazel-{number}-linux-x86_64": content})
    return hashlib.sha256(content.encode()).hexdigest()


def starting_the_locked_bazel():
    """Bazel's own releases are out of the tests' reach, so the mirror serves this script."""
    prefix = locked_prefix("bazel")
    keep_ahead(install_base(prefix))
    program = shlex.quote(f"{prefix}/bin/bazel-real")
    return (
        f'[[ $* == --version ]] && exec {program} --version\nexport JAVA_HOME="{prefix}/lib/jvm"\n'
        f'exec {program} --install_base="{install_base(prefix)}" "$@"'
    )


def receipt_of(project):
    (path,) = project.output.glob("*.whl.receipt.json")
    return json.loads(path.read_text())


@pytest.mark.bazel
@pytest.mark.container
def test_a_wheel_is_built_by_the_mirrors_bazel(fresh, mirror, docker):
    fresh.use_workspace()
    without_7 = lock.Lock(groups={"bazel": lock.load().groups["bazel9"]})
    lock.write(without_7, fresh.root / "third_party" / "toolchain.lock.json")
    sha256 = publish(mirror, "7.7.1", starting_the_locked_bazel())
    fresh.write(".bazelversion", "7.7.1\n")
    fresh.write(".bazeliskrc", f"BAZELISK_BASE_URL={mirror.url}\r\n")
    variables = {"TFCI": CONTAINER, "BAZELISK_BASE_URL": None}
    fresh.tfci("wheel", **variables).expect(0)
    fresh.tfci("wheel", **variables).expect(0)
    assert mirror.asked.count("/7.7.1/bazel-7.7.1-linux-x86_64") == 1
    tool = {"name": "bazel", "version": "7.7.1", "sha256": sha256, "source": "bazelisk"}
    assert receipt_of(fresh)["tools"] == [tool]
    assert any(sha256 in path.read_text() for path in fresh.output.glob("provenance*"))
    wrong = fresh.tfci("doctor", BAZELISK_VERIFY_SHA256="0" * 64, **variables)
    wrong.expect(3, f"has sha256={sha256}")


def test_a_candidate_must_be_the_version_that_was_asked_for(fresh, mirror):
    publish(mirror, "9.1.0rc1", "echo bazel 9.1.0rc1")
    publish(mirror, "9.1.0rc2", "echo bazel 9.1.0rc1")
    doctor = functools.partial(fresh.tfci, "doctor", BAZELISK_BASE_URL=mirror.url)
    doctor(USE_BAZEL_VERSION="9.1.0rc1").expect(0, "bazel 9.1.0rc1")
    doctor(USE_BAZEL_VERSION="9.1.0rc2").expect(2, "is version 9.1.0rc1", "asks for 9.1.0rc2")


def test_offline_the_versions_at_hand_are_named(fresh, mirror):
    publish(mirror, "6.4.0", "echo bazel 6.4.0")
    fresh.tfci("doctor", USE_BAZEL_VERSION="6.4.0", BAZELISK_BASE_URL=mirror.url).expect(0)
    fresh.write(".bazelversion", "\ufeff6.5.0\r\n")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://me:made-up-password@127.0.0.1:{closed.getsockname()[1]}"
        result = fresh.tfci("wheel", BAZELISK_BASE_URL=url)
    result.expect(3, ".bazelversion asks for Bazel 6.5.0", "Bazel 7.7.1, 8.7.0, 9.0.0", "6.4.0")
    assert "made-up-password" not in result.text + (fresh.output / "script.log").read_text()


ASKS = "USE_BAZEL_VERSION"
FALLS_BACK = "USE_BAZEL_FALLBACK_VERSION"


@pytest.mark.parametrize(
    ("files", "variables"),
    [
        ({".bazelversion": "1.0.0\n2.0.0\n"}, {FALLS_BACK: "2.0.0"}),
        ({".bazelversion": "1.0.0", ".bazeliskrc": f"{ASKS}=2.0.0"}, {ASKS: "3.0.0rc1"}),
        ({".bazelversion": "1.0.0", ".bazeliskrc": f" {ASKS} = 2.0.0\r\n"}, {ASKS: ""}),
        ({".bazelversion": "1.0.0", ".bazeliskrc": f"#{ASKS}=2.0.0"}, {}),
        ({".bazelversion": "1.0.0", "home/.bazeliskrc": f"{ASKS}=2.0.0"}, {}),
        ({".bazeliskrc": f"{ASKS}=2.0.0\n{ASKS}=1.0.0", "home/.bazeliskrc": f"{ASKS}=2.0.0"}, {}),
        ({".bazelversion": "", ".bazeliskrc": f"{FALLS_BACK}=warn:2.0.0"}, {}),
        ({".bazelversion": "1.0.0", "tools/bazel": "x", "tools/bazel.linux-x86_64": "x"}, {}),
        ({".bazelversion": "1.0.0", "tools/bazel": "x"}, {"BAZELISK_SKIP_WRAPPER": "1"}),
        ({".bazelversion": "1.0.0", "own/bazel": "x"}, {"BAZELISK_WRAPPER_DIRECTORY": "own"}),
    ],
)
def test_bazelisk_makes_the_same_choice(tmp_path, mirror, files, variables):
    root = tmp_path / "a checkout"
    write_files(root, {"MODULE.bazel": "", **files})
    for name in (name for name, text in files.items() if text == "x"):
        (root / name).write_text('#!/bin/bash\necho "$0"\nexec "$BAZEL_REAL"\n')
        (root / name).chmod(0o755)
    for number in ("1.0.0", "2.0.0", "3.0.0rc1"):
        publish(mirror, number, f"echo {number}")
    own = {"HOME": root / "home", "BAZELISK_HOME": tmp_path, "BAZELISK_BASE_URL": mirror.url}
    environ = clean_environ(**own, **variables)
    program = npm.folder_of("@bazel/bazelisk", locked_prefix("bazelisk")) / "bazelisk-linux_amd64"
    printed = subprocess.check_output([program, "info"], cwd=root, env=environ, text=True)

    config = version.read_config(root, environ)
    wrapper = version.wrapper(root, {name: value.text for name, value in config.items()})
    ours = [str(wrapper)] if wrapper else []
    assert printed.splitlines() == [*ours, version.wanted_version(root, config).text]


@pytest.mark.bazel
def test_the_workspaces_wrapper_starts_the_chosen_bazel(fresh, mirror):
    fresh.use_workspace()
    wrapper = fresh.write(
        "tools/bazel", '#!/bin/bash\necho "$@" >>calls\nexec "$BAZEL_REAL" "$@"\n'
    )
    wrapper.chmod(0o755)
    build = ("any", "--mode=build", "//:README.md")
    fresh.append("BUILD", 'exports_files(["README.md"])\n')
    fresh.tfci(*build, BAZELISK_SKIP_WRAPPER="true").expect(0)
    assert not (fresh.root / "calls").exists()
    result = fresh.tfci(*build).expect(0)
    assert "//:README.md" in (fresh.root / "calls").read_text()
    (package,) = (p for p in lock.load().group("bazel").packages if p.name == "bazel")
    tool = {"name": "bazel", "version": "7.7.1", "sha256": package.sha256, "source": "lock"}
    assert result.record["tools"] == [tool]

    # This wrapper pays no heed to the choice, and starts the launcher of the last run.
    launcher = (fresh.work / "host" / "bin" / "bazel").read_text()
    fresh.write("tools/bazel", launcher)
    publish(mirror, "7.9.0", "echo bazel 7.9.0")
    other = fresh.tfci(*build, USE_BAZEL_VERSION="7.9.0", BAZELISK_BASE_URL=mirror.url)
    other.expect(2, "Bazel 7.9.0 was chosen, but Bazel 7.7.1 answered")
