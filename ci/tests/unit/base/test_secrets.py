import base64
import json
import shlex
import string
import urllib.parse
from xml.sax import saxutils

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tfci.base.secret_signs import is_secret_name
from tfci.base.secrets import MASK, Masker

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


OPAQUE = "made-up-7f3a91c2"
WORDY = "open sesame now"


@pytest.mark.parametrize("secret", [OPAQUE, WORDY, "correct_horse", 'it\'s a $(big) "one"'])
@pytest.mark.parametrize(
    "arguments",
    [
        "--remote_header=Authorization=Bearer {}",
        "--remote_cache_header|x-client={}",
        "--bes_header=x-api-key={}",
        "-H|Authorization: Basic {}",
        "--test_env=ANYTHING={}",
        "--test_env|ANYTHING={}",
        "--action_env=A={}",
        "--host_action_env=A={}",
        "--repo_env=A={}",
        "--define|a={}",
        "-e|A={}",
        "-eA={}",
        "--build-arg=A={}",
        "--test_arg=--password|--test_arg={}",
        "--test_arg|--api-key={}",
        "--copt=-DSERVICE_KEY={}",
        "--host_jvm_args=-Dhttps.proxyPassword={}",
        "-u|ann:{}",
    ],
)
def test_a_value_that_an_option_hands_on_is_masked_alone(arguments, secret):
    words = [word.format(secret) for word in arguments.split("|")]
    in_a_script = {"SCRIPT": shlex.join(["bash", "-c", shlex.join(words)])}
    for mask in (Masker.for_values({}, arguments=words), Masker.for_values(in_a_script)):
        assert mask(f"got {secret}.") == f"got {MASK}."
        assert secret.split()[0] not in mask(shlex.join(words))


@pytest.mark.parametrize("option", ["--test_env=PLAIN", "-e PLAIN", "--action_env=A=${PLAIN}"])
def test_a_variable_that_an_option_names_is_masked(option):
    assert Masker.for_values({"PLAIN": OPAQUE})(OPAQUE) == OPAQUE
    assert Masker.for_values({"PLAIN": OPAQUE, "ARGS": option})(OPAQUE) == MASK


@pytest.mark.parametrize(
    "name",
    [
        "GPG_PASSPHRASE",
        "GH_PAT",
        "DB_PASS",
        "DEPLOY_KEY",
        "SIGNING_KEY_B64",
        "SSHPASS",
        "MYSQL_PWD",
        "NPM_AUTH",
        "dbPassword",
        "NEXUS_CREDS_PSW",
        "SENTRY_DSN",
        "SESSION_COOKIE",
        "MYTOKEN",
        "TOKEN2",
    ],
)
def test_a_name_that_hints_at_a_secret_is_enough(name):
    assert Masker.for_values({name: "swordfish"})("a swordfish") == f"a {MASK}"


RANDOM = "q7Zx0PbN4vKd9RtYw2LmC5hJ"


@pytest.mark.parametrize(
    "value",
    [
        RANDOM,
        f"/{RANDOM}+/a==",
        f"https://hooks.example.invalid/services/T01/{RANDOM}",
        f"https://example.invalid/a.zip?sv=1&sig={RANDOM}&se=2",
        f"Server=db;Password={RANDOM};User Id=ann",
        f'{{"auths": {{"example.invalid": {{"auth": "{RANDOM}"}}}}}}',
        f"-----BEGIN PRIVATE KEY-----\n{RANDOM}\n-----END PRIVATE KEY-----",
        json.dumps({"private_key": f"-----BEGIN PRIVATE KEY-----\n{RANDOM}\n"}),
        f"--remote_header=Authorization=Bearer {RANDOM}",
        "--remote_header='a=Basic " + base64.b64encode(f"ann:{RANDOM}".encode()).decode() + "'",
    ],
)
def test_a_value_that_looks_like_a_secret_is_enough(value):
    assert RANDOM not in Masker.for_values({"ANYTHING": value})(f"{value} or alone /{RANDOM}+/a==")


@pytest.mark.parametrize("start", ["ghp_", "glpat-", "pypi-Ag", "xoxb-"])
def test_a_token_of_a_known_form_is_masked_though_no_variable_holds_it(start):
    assert Masker()(f"using {start}{'a1' * 20}.") == f"using {MASK}."


@pytest.mark.parametrize(
    "setting",
    [
        "--test_env=CUDA_VISIBLE_DEVICES=-1 --test_env=MODE=test --test_env=STAGE=production",
        "--action_env=PATH=/usr/local/bin:/usr/bin --test_env=DATA=tests/data_v2",
        "--repo_env=WHEEL_NAME=tf_nightly --repo_env=WHEEL_VERSION_SUFFIX=.dev20260131",
        "--action_env=CC=x86_64-linux-gnu-gcc --action_env=CFLAGS='-O2 -g' --define=a=1.22.3rc1",
        "--test_env=LANG=en_US.UTF-8 --test_env=TZ=Europe/Berlin --test_env=IN=config.yaml",
        "--test_env=SERVER=https://example.invalid/simple --test_env=HOME --test_env=UNSET",
        "--remote_header=x-platform.OSFamily=linux --credential_helper=tools/helper",
        "--test_env=KIND=manylinux2014_x86_64 --define=host=aarch64-unknown-linux-gnu",
        "-e LIBS='$INHERITED -lm' -e WHERE=${PREFIX}/share/data",
        "--incompatible_strict_action_env --config=release_cpu_linux",
        "API_TOKEN=$UNSET TOKEN=$(cat file) USE_TOKEN=true MAX_TOKENS=4096 FIRST_PASS=false",
        "SSH_AUTH_SOCK=/run/agent SORT_KEY=name TLS_KEY=/etc/ssl/a.pem PWD=/home/ann",
        f"GITHUB_SHA={'0123456789abcdef' * 2} BRANCH=feature/AddSupportForArm64Wheels",
        "docker login --password-stdin registry.example.invalid -u 1000:1000",
    ],
)
def test_harmless_values_stay(setting):
    assert Masker.for_values({"ARGS": setting, "HOME": "/home/ann"})(setting) == setting


@settings(derandomize=True)
@given(st.binary(max_size=9), st.text(string.printable[:94], min_size=12), st.binary(max_size=9))
def test_a_secret_cannot_be_read_from_base64(before, secret, after):
    mask = Masker([secret])
    for encode in (base64.b64encode, base64.urlsafe_b64encode):
        masked = mask(encode(before + secret.encode() + after).decode())
        # What is left is the bytes around it, with at most one character of each end.
        assert MASK in masked
        assert len(masked.replace(MASK, "").rstrip("=")) <= 4 * len(before + after) // 3 + 3


@settings(derandomize=True)
@given(st.text(string.ascii_letters + " <>&\"'+/é", min_size=8).filter(lambda s: s == s.strip()))
def test_a_secret_is_masked_in_forms_xml_and_bytes(secret):
    mask = Masker([secret])
    assert mask(urllib.parse.quote_plus(secret)) == mask(saxutils.escape(secret)) == MASK
    assert mask(repr(secret.encode()))[2:-1] == MASK


def test_what_is_left_of_a_shortened_secret_is_masked():
    secret = "made-up-0123456789-abcdefghij-klmnopqrst"
    mask = Masker([secret])
    assert mask(f"assert '{secret[:12]}...{secret[-13:]}' == ''") == "assert '***...***' == ''"
    assert mask("x" * 2000 + secret[:20]) == "x" * 2000 + MASK
    assert mask("a made-up-0 name") == "a made-up-0 name"


@settings(derandomize=True)
@given(st.text(string.printable + "\udcff\u2028", max_size=60), st.sampled_from(["", "-e ", "A="]))
def test_no_text_stops_the_search(text, start):
    values = {"A": start + text, "B": "--test_env=A --test_env=B -e C=$B"}
    assert Masker.for_values(values, arguments=text.split())("") == ""
