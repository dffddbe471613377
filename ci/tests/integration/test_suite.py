"""`pycpp` and `any` with the real Bazel, on the workspace in workspaces/suite."""

import gzip
import http.server
import json
import subprocess
import sys
import threading
from xml.etree import ElementTree

import pytest

from harness import Project

pytestmark = pytest.mark.bazel

SUITE = {"alpha", "beta", "not_on_310", "python"}
ONCE = "--flaky_test_attempts=1"


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    project = Project.from_fixture("suite", tmp_path_factory.mktemp("suite") / "a checkout")
    yield project
    project.close()


@pytest.fixture
def suite(shared):
    start = shared.git("rev-parse", "HEAD")
    yield shared
    shared.git("reset", "--quiet", "--hard", start)
    shared.restore()


def ran(result):
    return {test["label"].partition(":")[2]: test for test in result.record["tests"]}


def left_out(result):
    return {each["label"].partition(":")[2]: each["reason"] for each in result.record["left_out"]}


def listed(result):
    lines = result.expect(0).stdout.splitlines()
    return {line.partition(":")[2] for line in lines if line.startswith("selected  ")}


def log_of(result, test):
    return result.output / "runs" / result.record["id"] / test["log"]


def test_the_suite_runs_what_its_config_selects_for_this_python(suite):
    result = suite.tfci("pycpp").expect(0, "4 targets: 4 passed", "5 cases: 4 passed, 1 skipped")
    assert ran(result).keys() == SUITE
    assert left_out(result)["not_on_311"] == "--test_tag_filters=-no_oss_py311 (Python 3.11)"
    assert b"traceEvents" in gzip.decompress((suite.output / "profile.json.gz").read_bytes())

    again = suite.tfci("pycpp").expect(0, "4 cached")
    assert again.record["build"]["executed"] == 0
    assert sum(len(step["commands"]) for step in again.record["steps"]) == 4
    assert "discarding analysis cache" not in (suite.output / "script.log").read_text()
    assert not any(
        test["cached"] for test in ran(suite.tfci("pycpp", "--force").expect(0)).values()
    )


def test_list_accounts_for_every_test_and_leaves_no_record(suite):
    runs = set(suite.output.glob("runs/*"))
    result = suite.tfci("pycpp", "--list")
    assert listed(result) == SUITE
    config = "(--config=linux_cpu_pycpp_test)"
    for line in (
        f"//tests:internal  --test_tag_filters=-no_oss {config}",
        f"//tests:python.wheel  --test_tag_filters=-wheel_test {config}",
        f"//tests:large  --test_size_filters=small,medium {config}",
        f"//tests:café  --test_tag_filters=-no_oss {config}",
        "//tests:by_hand  tag manual",
        "//tests:unwanted  not among the targets //tests/... -//tests:unwanted",
        "//odd:<script>  not among the targets",
    ):
        assert f"\nleft out  {line}" in result.stdout
    everything = suite.tfci("shell", "--", "bazel", "query", "tests(//...)").stdout.splitlines()
    assert len(result.stdout.splitlines()) == len(everything) + 1
    assert set(suite.output.glob("runs/*")) == runs


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        (["--test_tag_filters", "quick"], {"alpha"}),
        (["--test_tag_filters=-quick", "--test_tag_filters="], SUITE - {"alpha"}),
        (["--test_tag_filters=quick", "--test_tag_filters=quick,no_oss_py310"], {"alpha"}),
        (["--test_size_filters=medium,large"], {"beta"}),
        (["--test_timeout_filters=-short"], {"beta"}),
        (["--config=only_shell", "--test_lang_filters=sh,py"], SUITE - {"python"}),
    ],
)
def test_a_users_filters_only_narrow(suite, filters, expected):
    assert ran(suite.tfci("pycpp", "--", *filters).expect(0)).keys() == expected


def test_filters_in_the_common_arguments_narrow_too(suite):
    common = "--config=release_cpu_linux --test_tag_filters=quick --test_size_filters=small,large"
    result = suite.tfci("pycpp", TFCI_BAZEL_COMMON_ARGS=common).expect(0)
    assert ran(result).keys() == {"alpha"}
    assert left_out(result)["beta"] == "--test_tag_filters=quick (given)"


def test_any_narrows_a_config_that_it_is_given(suite):
    words = ["--config=linux_cpu_pycpp_test", "--test_tag_filters=-quick"]
    assert listed(suite.tfci("any", "--list", "--", *words)) == SUITE - {"alpha"}


def test_no_target_matched_fails(suite):
    suite.tfci("pycpp", "--shard=1/2", "--", "--test_tag_filters=no_oss").expect(
        1, "No test target"
    )
    suite.tfci("any", "//tests:café", "--", "--test_size_filters=large").expect(1, "No test target")
    suite.tfci("any", "//lib:all").expect(1, "No test target matched")
    suite.write("empty/BUILD", "")
    suite.tfci("any", "//empty:all", TF_ANY_MODE="build").expect(1, "No target matched")


def test_what_bazel_refuses_is_explained(suite):
    suite.tfci("pycpp", "--", "--config=absent").expect(2, "'absent' is not defined")
    suite.append("tests/BUILD", "broken(\n")
    suite.tfci("pycpp", "--failed").expect(1, "syntax error")
    suite.tfci("pycpp", "--list").expect(1, "syntax error")


def test_a_test_that_ran_no_case_fails(suite):
    result = suite.tfci("any", "//odd:gtest", "//odd:forgot_main").expect(1, "ran no case")
    assert ran(result)["forgot_main"]["status"] == "no cases"
    assert {case["name"]: case["status"] for case in ran(result)["gtest"]["cases"]} == {
        "Numbers.Add": "passed",
        "Numbers.Skipped": "skipped",
        "Numbers.DISABLED_Wrong": "skipped",
    }
    suite.tfci("any", "//odd:gtest", "--", "--test_filter=None.*").expect(1, "ran no case")
    suite.tfci("any", "//odd:gtest", "--", "--test_filter=*.Skipped").expect(1, "was skipped")


FOLDER = """
load("@tfci//:defs.bzl", "pytest_test")
pytest_test(name = "all_of", srcs = glob(["test_*.py"]), data = glob(["**"]), shard_count = 2)
pytest_test(name = "own", srcs = ["own_test.py"], tags = ["manual"])
"""


def test_pytest_finds_what_it_would_find_by_itself(suite):
    suite.write("conftest.py", "import pytest\n@pytest.fixture\ndef of_root(): pass\n")
    suite.write("pytest.ini", "[pytest]\npython_functions = test check\n")
    suite.write("deep/conftest.py", "import pytest\n@pytest.fixture\ndef between(): pass\n")
    suite.write("deep/er/BUILD", FOLDER)
    suite.write("deep/er/test_a.py", "def check_a(of_root, between): pass\n")
    suite.write("deep/er/later_test.py", "def test_b(): pass\n")
    suite.write("deep/er/own_test.py", "def test_c(): assert False\n")
    suite.write("deep/test_stray.py", "def test_d(): pass\n")
    result = suite.tfci("pycpp", "--", "//deep/er:all_of")
    result.expect(1, "[test-in-no-target] deep/test_stray.py")
    assert len(result.step("test files")["findings"]) == 1
    assert [(case["name"], case["status"]) for case in ran(result)["all_of"]["cases"]] == [
        ("deep.er.later_test.test_b", "passed"),
        ("deep.er.test_a.check_a", "passed"),
    ]


@pytest.mark.slow
def test_a_case_that_hangs_or_ends_the_process_is_named(suite):
    suite.write("deep/BUILD", FOLDER)
    suite.write("deep/test_a.py", "import os\ndef test_a(): pass\ndef test_ends(): os._exit(0)\n")
    suite.write("deep/own_test.py", "import time\ndef test_hangs(): time.sleep(600)\n")
    suite.append("odd/gtest.cc", "TEST(Numbers, Exits) { std::exit(0); }\n")
    targets = ("//deep:all_of", "//deep:own", "//odd:gtest")
    result = suite.tfci("any", *targets, "--", "--test_timeout=20")
    result.expect(
        1, "test_a.test_ends", "own_test.test_hangs", "line 2 in test_hangs", "Numbers.Exits"
    )
    assert [test["status"] for test in ran(result).values()] == ["failed", "timeout", "failed"]


def test_a_test_that_reports_a_failure_but_exits_with_0_fails(suite):
    suite.tfci("any", "//odd:lies").expect(1, "Tests failed: //odd:lies")


def test_a_gpu_suite_fails_unless_a_gpu_case_ran(suite):
    cuda = {"TFCI_BAZEL_TARGET_SELECTING_CONFIG_PREFIX": "linux_cuda"}
    result = suite.tfci("pycpp", **cuda).expect(1, "Every GPU case was skipped", "is no device")
    assert [case["status"] for case in ran(result)["device"]["cases"]] == ["passed", "skipped"]
    suite.write("tests/device.txt", "a stand-in for one")
    suite.tfci("pycpp", "--failed", **cuda).expect(0, "2 cases: 2 passed")


def test_a_pass_on_a_retry_is_flaky_and_can_be_fatal(suite, tmp_path):
    arguments = ("any", "//odd:flaky", "--", f"--test_arg={tmp_path}/first")
    result = suite.tfci(*arguments).expect(0, "//odd:flaky needed 2 attempts")
    assert "the first attempt fails" in log_of(result, ran(result)["flaky"]).read_text()

    assert ran(suite.tfci(*arguments).expect(0))["flaky"]["status"] == "passed"

    arguments = (*arguments[:-1], f"--test_arg={tmp_path}/second")
    fatal = suite.tfci(*arguments, TFCI_TEST_FLAKY_FATAL_ENABLE=1).expect(1, "only on a retry")
    assert "the first attempt fails" in log_of(fatal, ran(fatal)["flaky"]).read_text()


def test_changed_since_follows_dependencies(suite):
    start = suite.git("rev-parse", "HEAD")
    result = suite.tfci("pycpp", "--changed-since", start).expect(0, "affect none of the suite's 4")
    assert not ran(result)
    suite.append("lib/tool.sh", "# No test uses this.\n")
    suite.tfci("pycpp", "--changed-since", start).expect(0, "No test ran")
    suite.write("lib/alpha.in", "pass, through a generated file\n")
    suite.commit("Change an input")
    suite.append("tests/python_test.py", "# Not committed.\n")
    result = suite.tfci("pycpp", "--changed-since", start).expect(0)
    assert ran(result).keys() == {"alpha", "python"}
    assert left_out(result)["beta"] == f"--changed-since {start}"


@pytest.mark.parametrize(
    ("file", "text", "why"),
    [
        (".bazelrc", "# A remark.\n", "part of the build's configuration"),
        ("lib/BUILD", "# A remark.\n", "part of the build's configuration"),
        ("new é.txt", "untracked", "the input of no target"),
        ("odd/gtest.cc", None, None),
    ],
)
def test_changed_since_keeps_all_in_doubt(suite, file, text, why):
    if text is None:
        suite.git("mv", file, "odd/renamed.cc")
    else:
        with (suite.root / file).open("a") as stream:
            stream.write(text)
    result = suite.tfci("pycpp", "--changed-since=HEAD", "--list")
    assert listed(result) == SUITE
    assert (f"{file} is {why}" if why else "renamed.cc is the input of no") in result.stdout


def test_changed_since_follows_a_link(suite):
    (suite.root / "tests" / "link.txt").symlink_to("../lib/beta.txt")
    suite.append("tests/BUILD", 'sh_test(name = "far", size = "small", srcs = ["link.txt"])\n')
    suite.commit("Read a file through a link")
    suite.append("lib/beta.txt", "Changed.\n")
    assert listed(suite.tfci("pycpp", "--changed-since=HEAD", "--list")) == {"beta", "far"}


def test_changed_since_follows_a_dependency_through_another_repository(suite):
    suite.append("WORKSPACE", 'local_repository(name = "other", path = "other")\n')
    suite.write(".bazelignore", "other\n")
    suite.write("other/WORKSPACE", "")
    rule = 'filegroup(name = "f", srcs = ["@//lib:tool"], visibility = ["//visibility:public"])\n'
    suite.write("other/BUILD", rule)
    suite.append(
        "tests/BUILD", 'sh_test(name = "far", srcs = ["check.sh"], data = ["@other//:f"])\n'
    )
    suite.commit("Use another repository")
    suite.append("lib/tool.sh", "# Changed.\n")
    assert listed(suite.tfci("pycpp", "--changed-since=HEAD", "--list")) == {"far"}


def test_changed_since_keeps_all_for_what_an_option_names(suite):
    suite.append("lib/tool.sh", "# Changed.\n")
    result = suite.tfci("pycpp", "--changed-since=HEAD", "--list", "--", "--run_under=//lib:tool")
    assert listed(result) == SUITE
    assert "the change reaches //lib:tool" in result.stdout


def test_failed_reruns_a_failure_until_it_passes(suite):
    suite.write("lib/beta.txt", "fail")
    suite.tfci("pycpp", "--", ONCE).expect(1, "Tests failed: //tests:beta")
    suite.tfci("pycpp", "--", "--test_tag_filters=quick").expect(0)
    assert ran(suite.tfci("pycpp", "--failed", "--", ONCE).expect(1)).keys() == {"beta"}
    suite.write("lib/beta.txt", "pass")
    assert ran(suite.tfci("pycpp", "--failed").expect(0)).keys() == {"beta"}
    assert not ran(suite.tfci("pycpp", "--failed").expect(0, "No test ran. --failed knows no"))


def test_a_test_that_did_not_build_counts_as_failed(suite):
    suite.write("lib/alpha.in", "unbuildable")
    result = suite.tfci("pycpp").expect(1, "//lib:generated failed to build")
    assert ran(result)["alpha"]["status"] == "not built"
    suite.restore()
    assert "alpha" in ran(suite.tfci("pycpp", "--failed").expect(0))


def test_shards_split_the_suite_without_loss_or_overlap(suite):
    shards = [ran(suite.tfci("pycpp", f"--shard={i}/3").expect(0)) for i in (1, 2, 3)]
    assert sorted(name for shard in shards for name in shard) == sorted(SUITE)
    assert all(shards)
    suite.tfci("pycpp", "--shard=5/5").expect(0, "No test ran. Shard 5/5 holds none")


def test_a_shard_of_tests_for_other_platforms_passes(suite):
    result = suite.tfci("any", "//odd:all", "--shard=2/7").expect(0, "for another platform")
    assert left_out(result)["elsewhere"] == "target_compatible_with"


def test_swap_to_build_builds_the_selection_and_runs_nothing(suite):
    swap = {"TFCI_PYCPP_SWAP_TO_BUILD_ENABLE": 1}
    suite.write("lib/beta.txt", "fail")
    assert not ran(suite.tfci("pycpp", **swap).expect(0, "4 tests built, and NOT run"))
    suite.write("lib/alpha.in", "unbuildable")
    suite.tfci("pycpp", **swap).expect(1, "//lib:generated failed to build")
    suite.tfci("pycpp", "--", "--test_size_filters=medium", **swap).expect(0, "1 test built")


def test_any_runs_one_test_with_one_flag(suite):
    result = suite.tfci("any", "//tests:by_hand", "--", "--test_arg=--fail").expect(1)
    assert ran(result).keys() == {"by_hand"}
    assert "arguments: by_hand --fail" in log_of(result, ran(result)["by_hand"]).read_text()
    targets = "//tests:alpha //tests:internal //tests:beta -//tests:beta"
    assert ran(suite.tfci("any", TF_ANY_TARGETS=targets).expect(0)).keys() == {"alpha", "internal"}


def test_any_runs_a_program(suite):
    suite.tfci("any", TF_ANY_MODE="run", TF_ANY_TARGETS="//lib:tool -- 0").expect(0, "exits with 0")
    suite.tfci("any", "--mode=run", "//lib:tool", "--", "--", "36").expect(1, "with status 36")


class EmptyCache(http.server.BaseHTTPRequestHandler):
    def answer(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.methods.add(self.command)
        self.send_response(200 if self.command == "PUT" else 404)
        self.send_header("Content-Length", "0")
        self.end_headers()

    do_GET = do_PUT = answer

    def log_message(self, *_):
        pass


def test_any_reads_a_remote_cache_but_never_pushes(suite, tmp_path):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), EmptyCache) as server:
        server.methods = set()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        cache = f"--remote_cache=http://127.0.0.1:{server.server_port}"
        suite.append(".bazelrc", f"build:shared {cache} --remote_upload_local_results\n")
        options = ("--", "--config=shared", f"--disk_cache={tmp_path}", "--test_tag_filters=quick")
        suite.write("lib/alpha.in", "one")
        suite.tfci("any", "//tests:alpha", *options).expect(0)
        assert server.methods == {"GET"}
        assert list(tmp_path.glob("ac/*/*"))

        suite.write("lib/alpha.in", "two")
        suite.tfci("pycpp", *options).expect(0)
        assert server.methods == {"GET", "PUT"}
        server.shutdown()


def test_a_result_from_a_disk_cache_keeps_its_cases(suite, tmp_path):
    options = ("--", f"--disk_cache={tmp_path}", "--remote_download_minimal")
    for remark in ("# One.\n", "# Two.\n", "# One.\n"):
        suite.restore()
        suite.append("tests/python_test.py", remark)
        result = suite.tfci("any", "//tests:python", *options).expect(0, "1 passed, 1 skipped")
    assert ran(result)["python"]["cached"]


def test_hostile_names_and_logs_stay_text(suite):
    result = suite.tfci("any", "//odd:<script>").expect(1, "Tests failed: //odd:<script>")
    assert not set(result.text) & set("\x00\x01\x07\x1b")
    name = r"case <script>alert(2)</script> \x01\x1b \xff end"
    report = ElementTree.parse(suite.output / "junit.xml").find("*[@name='//odd:<script>']")
    assert report.find("testcase").get("name") == name
    assert report.find("testcase/failure").text == "one\ntwo"
    assert r"<script>alert(1)</script> ]]> \x00\x07\x1b[2J \xff\xfe" in report.findtext(
        "system-out"
    )
    page = (suite.output / "index.html").read_text()
    assert "<script" not in page
    for text in ("//odd:&lt;script&gt;", "&lt;script&gt;alert(1)", "&lt;script&gt;alert(2)"):
        assert text in page


def test_compile_commands_work_from_the_host(suite):
    suite.tfci("shell", "--compile-commands").expect(0, "compile_commands.json: 1 file")
    (entry,) = json.loads((suite.root / "compile_commands.json").read_text())
    assert entry["file"] == "odd/gtest.cc"
    words = entry["arguments"]
    for option in ("-o", "-MF"):
        words[words.index(option) + 1] = "/dev/stdout"
    said = subprocess.check_output([*words, "-E"], cwd=entry["directory"], env={}, text=True)
    assert "Numbers_Add_Test" in said


@pytest.mark.slow
def test_a_log_of_1_gb_takes_little_memory(suite):
    peak = (
        "import resource, subprocess, sys; status = subprocess.call(sys.argv[1:]);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss); sys.exit(status)"
    )
    suite.tfci("any", "//tests:alpha").expect(0)  # So that the Bazel server is not started below.
    result = suite.tfci("any", "//odd:loud", wrapper=(sys.executable, "-c", peak)).expect(1)
    log = log_of(result, ran(result)["loud"])
    size = log.stat().st_size
    log.unlink()
    print(f"peak: {result.stdout.split()[-1]} kB")
    assert size > 1 << 30
    assert int(result.stdout.split()[-1]) * 1024 < 200e6
    assert "the last line" in (suite.output / "index.html").read_text()
    assert (suite.output / "junit.xml").stat().st_size < 1 << 20
