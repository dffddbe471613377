"""Selective registration: the choice of sections, and the library that is linked from them."""

import re
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness import Project, locked_prefix
from support import REPO

TOOL = REPO / "tensorflow" / "tools" / "selective"
MODEL = TOOL / "small_mlp.pb"
MLP_OPS = {"BiasAdd", "Const", "Identity", "MatMul", "NoOp", "Placeholder", "Relu"}
OPS = MLP_OPS | {"_FusedMatMul", "Conv2D", "PartitionedCall", "Relu6", "StatefulPartitionedCall"}
SAVED = REPO / "tensorflow" / "core" / "exchange" / "testdata" / "saved_by_tf1"
VARIABLE_OPS = {
    "AssignVariableOp",
    "PlaceholderWithDefault",
    "ReadVariableOp",
    "RestoreV2",
    "VarHandleOp",
}
OPS |= VARIABLE_OPS
ENABLE = "--//tensorflow:enable_registration_v2"
REGISTRATION = """
static void code_of_OP(void) {}
__attribute__((used, section(".init_array.tf_op.OP"))) static void (*op_OP)(void) = code_of_OP;
"""


def field(number, *parts):
    content = b"".join(parts)
    return bytes([number << 3 | 2, len(content)]) + content


@pytest.fixture(scope="module")
def write(tmp_path_factory):
    """Runs the tool and links. Returns its error, and the ops whose code is in the library."""
    folder = tmp_path_factory.mktemp("a folder")
    source, archive, options, graph, thinned, library = (
        folder / name for name in ("ops.c", "ops.o", "options", "model.pb", "thin.o", "ops.so")
    )
    source.write_text("".join(REGISTRATION.replace("OP", op) for op in OPS))
    gcc = locked_prefix("cc") / "bin" / "x86_64-conda-linux-gnu-gcc"
    subprocess.run([gcc, "-c", "-fPIC", "-ffunction-sections", source, "-o", archive], check=True)

    def write(*arguments, model=None):
        if model is not None:
            graph.write_bytes(model)
            arguments += (f"--graph={graph}",)
        arguments += (options, f"--archive={archive}")
        command = [sys.executable, "-S", TOOL / "select_sections.py", *arguments]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert "Traceback" not in done.stderr
        assert bool(done.returncode) == bool(done.stderr)
        if done.stderr:
            return done.stderr, set()
        objcopy = gcc.with_name("x86_64-conda-linux-gnu-objcopy")
        subprocess.run([objcopy, f"@{options}", archive, thinned], check=True)
        # Not through gcc, whose own options break on a blank in the cache's path.
        linker = gcc.with_name("x86_64-conda-linux-gnu-ld")
        link = [linker, "-shared", "--gc-sections", thinned, "-o", library]
        subprocess.run(link, check=True)
        return "", {op for op in OPS if f"code_of_{op}\0".encode() in library.read_bytes()}

    return write


def test_a_graph_selects_its_ops_and_what_they_are_fused_into(write):
    assert write(model=MODEL.read_bytes()) == ("", MLP_OPS | {"_FusedMatMul"})


def test_a_list_adds_to_the_ops_that_every_graph_needs(write):
    assert write("--op=Relu6") == ("", {"Const", "Identity", "NoOp", "Placeholder", "Relu6"})


def test_the_ops_of_functions_count(write):
    function = field(1, field(1, field(1, b"f")), field(3, field(2, b"Relu6")))
    error, kept = write(model=field(1, field(2, b"f")) + field(2, function))
    assert not error
    assert kept >= {"PartitionedCall", "Relu6"}


def test_a_saved_model_selects_what_it_needs_to_load_and_serve(write):
    """It also has ops that save and summarize, and another graph, which this library lacks."""
    kept = (MLP_OPS - {"BiasAdd", "Relu"}) | VARIABLE_OPS | {"_FusedMatMul"}
    assert write(f"--graph={SAVED}/saved_model.pb") == ("", kept)


def test_only_the_functions_that_a_saved_model_calls_count(write):
    error, _ = write(f"--graph={SAVED.with_name('saved_by_tf2')}/saved_model.pb")
    assert "'LookupTableFindV2'" in error  # The small library of these tests lacks it.
    assert "Betainc" not in error
    assert "SaveV2" not in error


def test_a_saved_model_that_is_cut_short_is_refused(write, tmp_path):
    (tmp_path / "saved_model.pb").write_bytes((SAVED / "saved_model.pb").read_bytes()[:999])
    assert "is not a whole SavedModel" in write(f"--graph={tmp_path}/saved_model.pb")[0]


def test_unknown_ops_are_named_all_at_once(write):
    error, _ = write("--op=Matmul", "--op=Zzz")
    assert "selected_ops" in error
    assert "'Matmul' (did you mean MatMul?), 'Zzz'" in error


def test_on_mobile_an_op_without_a_kernel_is_refused(write):
    assert "not supported on mobile: 'Relu'" in write("--mobile", "--op=Relu")[0]


@pytest.mark.parametrize("model", [b"", b'node {\n  op: "Relu"\n}\n', MODEL.read_bytes()[:99]])
def test_a_file_that_is_no_binary_graph_is_refused(write, model):
    assert "model.pb is not a binary GraphDef" in write(model=model)[0]


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(0, 2000), st.binary(min_size=1, max_size=4))
def test_a_damaged_graph_gives_no_traceback(write, at, damage):
    model = MODEL.read_bytes()
    error, kept = write(model=model[:at] + damage + model[at + len(damage) :])
    assert error.startswith("error: ") or "Const" in kept


def code_bytes(link_map):
    """The machine code in a library, the C++ runtime's included and OpenBLAS's not."""
    placed = link_map.partition("Linker script and memory map")[2]
    sections = re.findall(r"^ \.text\S*\s+0x[0-9a-f]+\s+(0x[0-9a-f]+) (.+)$", placed, re.MULTILINE)
    return sum(int(size, 16) for size, source in sections if "libopenblas" not in source)


@pytest.fixture(scope="module")
def tree():
    return Project(REPO)


def build(tree, *flags):
    # Outside the sandbox the map stays beside the library.
    mapped = ["--strategy=CppLink=local", "--linkopt=-Wl,-Map=%.map"]
    target = "//tensorflow/tools/selective:run_graph"
    return tree.tfci(
        "shell", "--", "bazel", "build", "--config=release_cpu_linux", *mapped, *flags, target
    )


def run_graph(model, row):
    program = REPO / "bazel-bin/tensorflow/tools/selective/run_graph"
    command = [program, model, *map(str, row)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.mark.slow
def test_the_library_for_the_mlp_runs_it_with_half_the_code(tree, tmp_path):
    stored = np.load(MODEL.with_suffix(".npz"))
    link_map = REPO / "bazel-bin/tensorflow/c/libtensorflow.so.1.map"
    other = tmp_path / "other.pb"
    other.write_bytes(MODEL.read_bytes().replace(field(2, b"Relu"), field(2, b"Sqrt")))

    build(tree).expect(0)
    full = code_bytes(link_map.read_text())
    assert run_graph(other, stored["input"][0]).returncode == 0

    graphs = "--//tensorflow:selected_graphs=//tensorflow/tools/selective:small_mlp.pb"
    actions = build(tree, ENABLE, graphs, "--subcommands").expect(0).text
    assert "action 'Compiling" not in actions
    small = code_bytes(link_map.read_text())
    logits = np.float32(run_graph(MODEL, stored["input"][0]).stdout.split())
    np.testing.assert_allclose(logits, stored["logits"][0], rtol=1e-4, atol=1e-6)
    refused = run_graph(other, stored["input"][0]).stderr
    assert "'Sqrt'" in refused
    assert ENABLE in refused
    print(f"Code without OpenBLAS: {small:,} of {full:,} bytes, or {small / full:.0%}")
    assert 0 < small <= full / 2


@pytest.mark.slow
def test_the_library_for_a_saved_model_runs_it_and_no_other(tree):
    label = "//tensorflow/core/exchange:testdata/saved_by_tf1/saved_model.pb"
    build(tree, ENABLE, f"--//tensorflow:selected_graphs={label}").expect(0)
    assert run_graph(SAVED, [1, 10]).stdout.split() == ["31", "42"]
    assert "'HashTableV2'" in run_graph(SAVED.with_name("saved_by_tf2"), [1]).stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flags", "phrase"),
    [
        ([ENABLE], "Say which ops to keep"),
        (["--//tensorflow:selected_ops=MatMul"], "Add that flag"),
        ([ENABLE, "--//tensorflow:selected_ops=Relu,Matmul"], "did you mean MatMul?"),
    ],
)
def test_flags_that_make_no_sense_fail_the_build(tree, flags, phrase):
    result = build(tree, *flags)
    assert result.status == 1
    assert phrase in result.text
