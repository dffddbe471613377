"""When the lock's pytest may stand for the one that a project asks for."""

import pytest

from tfci.backends.testing.locked_pytest import met_by


@pytest.mark.parametrize(
    ("requirements", "met"),
    [
        (["pytest", "hypothesis", "PyTest>=8"], ["pytest", "PyTest>=8"]),
        (["pytest-cov"], []),
        (["pytest", "pytest<9"], []),
        (["pytest[dev]"], []),
        (["pytest; os_name == 'nt'"], []),
        (["pytest @ https://example.org/pytest-9.2.0-py3-none-any.whl"], []),
        (["pytest", "./vendor/pytest"], []),
    ],
)
def test_only_plain_requirements_that_it_meets(tmp_path, requirements, met):
    (tmp_path / "pytest-9.2.0.dist-info").mkdir()
    assert met_by(tmp_path, requirements) == met


def test_a_lock_without_pytest_meets_none(tmp_path):
    assert met_by(tmp_path, ["pytest"]) == []
