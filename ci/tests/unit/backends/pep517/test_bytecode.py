"""Bytecode that is kept from one venv to the next is used, and never for another source."""

import compileall
import hashlib
import py_compile
import shutil
import subprocess
import sys

from tfci.backends.pep517.inside import bytecode


def install(site, **values):
    """Make `site` anew, with one package for each name. All sources have the same size."""
    shutil.rmtree(site, ignore_errors=True)
    for name, value in values.items():
        for folder in (name, f"{name}-1.dist-info"):
            (site / folder).mkdir(parents=True)
        source = f"X = {value}\n"
        (site / name / "__init__.py").write_text(source)
        digest = hashlib.sha256(source.encode()).hexdigest()
        (site / f"{name}-1.dist-info/RECORD").write_text(f"{name}/__init__.py,sha256={digest},6\n")


def load(site, name):
    """Return the package's value, and whether it came from bytecode."""
    code = f"import sys; sys.path.insert(0, sys.argv[1]); import {name}; print({name}.X)"
    argv = [sys.executable, "-I", "-S", "-v", "-c", code, site]
    done = subprocess.run(argv, capture_output=True, text=True, check=True)
    return int(done.stdout), f"code object from '{site}/{name}/__pycache__" in done.stderr


def test_only_the_same_source_of_a_requirement_gets_earlier_bytecode(tmp_path):
    site, kept = tmp_path / "site", tmp_path / "kept"
    for value, is_reused in ((1, False), (1, True), (2, False)):
        install(site, needed=value, own=1)
        bytecode.share(site, kept, without="Own")
        assert (load(site, "needed"), load(site, "own")) == ((value, is_reused), (1, False))

    (site / "needed/__init__.py").write_text("X = 3\n")  # As a test or a hook may.
    assert load(site, "needed") == (3, False)
    install(site, needed=2, own=1)
    bytecode.share(site, kept, without="own")
    assert load(site, "needed") == (2, False)


def test_the_locks_bytecode_serves_only_the_version_that_it_was_made_from(tmp_path):
    site, locked = tmp_path / "site", tmp_path / "locked"
    install(locked, same=1, other=1)
    unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
    compileall.compile_dir(locked, quiet=1, invalidation_mode=unchecked)
    install(site, same=1, other=2)
    bytecode.share(site, tmp_path / "kept", locked=locked)
    assert (load(site, "same"), load(site, "other")) == ((1, True), (2, False))
