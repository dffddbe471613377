import json
import shlex
import string
import urllib.parse

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tfci.base.secrets import MASK, Masker, is_secret_name

secrets = st.text(string.ascii_letters + "'\"\\%/@:$é\udcff", min_size=4, max_size=30)
filler = st.text("0123456789 =\n")


@settings(derandomize=True)
@given(st.lists(st.tuples(filler, secrets), min_size=1, max_size=5))
def test_secrets_go_and_the_rest_stays(parts):
    mask = Masker(secret for _, secret in parts)
    masked = mask("".join(f"{before} {secret} " for before, secret in parts))
    assert masked.replace(MASK, "") == "".join(f"{before}  " for before, _ in parts)
    assert mask(masked) == masked


@settings(derandomize=True)
@given(secrets)
def test_a_secret_is_masked_however_it_is_quoted(secret):
    mask = Masker([secret])
    in_url = urllib.parse.quote(secret, safe="", errors="surrogateescape")
    for quoted in (in_url, shlex.quote(secret), json.dumps(secret), repr(secret)):
        assert mask(quoted).strip("'\"") == MASK


def test_overlapping_secrets_leave_no_part_behind():
    assert Masker(["abcdefgh", "efghijkl"])("1 abcdefghijkl 2") == f"1 {MASK} 2"
    assert Masker(["abab"])("ababab") == MASK


def test_each_line_of_a_key_is_masked():
    assert Masker(["first-line\r\nsecond-line"])("> second-line") == f"> {MASK}"


@settings(derandomize=True)
@given(st.text(string.ascii_letters + "%@:!$", min_size=1))
def test_an_unknown_password_in_a_url_is_masked(password):
    masked = Masker()(f"GET https://me:{password}@example.org/simple")
    assert masked == f"GET https://me:{MASK}@example.org/simple"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("TWINE_PASSWORD", "hunter2hunter2hunter2"),
        ("PGPASSWORD", "hunter2hunter2hunter2"),
        ("AWS_SECRET_ACCESS_KEY", "hunter2hunter2hunter2"),
        ("INDEX", "https://me:hunter2hunter2hunter2@example.org"),
        ("INDEX", "https://hunter2hunter2hunter2@example.org"),
        ("CHANNEL", "https://example.org/t/hunter2hunter2hunter2/main"),
        ("ARGS", "--password hunter2hunter2hunter2 --verbose"),
        ("ARGS", "-e API_TOKEN='hunter2hunter2hunter2'"),
        ("ARGS", "--remote_header=x-api=hunter2hunter2hunter2"),
        ("TFCI_ARTIFACT_FINAL_PYPI_ARGS", "-u me -p hunter2hunter2hunter2"),
        ("TFCI_ARTIFACT_FINAL_PYPI_ARGS", "-phunter2hunter2hunter2"),
        ("TFCI_ARTIFACT_FINAL_PYPI_ARGS", "--pass=hunter2hunter2hunter2"),
    ],
)
def test_secrets_are_found_among_values(name, value):
    assert Masker.for_values({name: value})("got hunter2hunter2hunter2") == f"got {MASK}"


@pytest.mark.parametrize("name", ["TOKENIZERS_PARALLELISM", "API_TOKEN_FILE", "PWD", "PATH"])
def test_other_names_are_not_secret(name):
    assert not is_secret_name(name)


def test_ordinary_values_stay():
    values = {"TFCI_DOCKER_ARGS": "-p 8080:8080", "URL": "http://example.org:80/a@b", "TOKEN": "1"}
    text = " ".join(values.values())
    assert Masker.for_values(values)(text) == text
