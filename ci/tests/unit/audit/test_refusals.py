"""Damaged and oversized input gets a refusal, never a traceback; the readers are fuzzed."""

import contextlib
import random
import zipfile

import pytest
from elftools.elf.elffile import ELFFile
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tfci.audit import AuditOptions, audit_release, audit_wheel, listing, scan
from tfci.audit.binary import CorruptError, Source, Strings
from tfci.audit.dynamic import symbol_key
from tfci.audit.elf import PT_DYNAMIC
from tfci.audit.size import check_size
from tfci.base.errors import UsageError
from wheel_factory import MODULE, library, make_wheel, module, poke, program_headers

SEEDED = settings(
    derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
RICH = """int helper(void), puts(const char *); __thread int a;
    int use(void) { return helper() + puts("") + a; }
    __attribute__((section(".nv_fatbin"), used)) static const unsigned fat[20] =
        {0xBA55ED50, 0x100001, 64, 0, 0x1010002, 64, 0, 0, 0, 0, 0, 80};"""


def rich_module(*flags):
    flags = ("-Wl,-rpath,$ORIGIN,-z,noseparate-code,-z,norelro,-z,x86-64-v2", "-s", *flags)
    return module(RICH, *flags, libraries=(library("libfoo.so"),))


def audit(path):
    return audit_wheel(path, AuditOptions())


def directory_entry(data, name):
    return data.rindex(name.encode()) - 46


def test_a_truncated_archive(tmp_path):
    wheel = make_wheel(tmp_path, {MODULE: module()})
    whole = wheel.read_bytes()
    for size in (0, 3, len(whole) // 2, len(whole) - 1):
        wheel.write_bytes(whole[:size])
        with pytest.raises(UsageError, match=f"{wheel.name} is not a readable wheel"):
            audit(wheel)


@pytest.mark.parametrize(
    ("field", "layout", "value", "words"),
    [
        (8, "H", 1, "encrypted"),
        (10, "H", zipfile.ZIP_BZIP2, "unusual compression"),
        (16, "I", 1, "CRC"),
        (20, "I", 5, "ends after"),
        (20, "I", 1 << 30, "past the end"),
        (24, "I", 10, "expands past its declared 10 bytes"),
        (42, "I", 0, "overlaps"),
        (46, "B", ord("x"), "differs from the directory"),
    ],
)
def test_a_directory_that_lies(tmp_path, field, layout, value, words):
    wheel = make_wheel(tmp_path, {"demo/data": "abc" * 999})
    data = wheel.read_bytes()
    wheel.write_bytes(poke(data, directory_entry(data, "demo/data") + field, layout, value))
    with pytest.raises(UsageError, match=words):
        audit(wheel)


def test_an_archive_that_expands_past_the_limit(tmp_path):
    wheel = make_wheel(tmp_path)
    with (
        zipfile.ZipFile(wheel, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("demo/zeros", "w") as stream,
    ):
        for _ in range(257):
            stream.write(bytes(1 << 20))
    with pytest.raises(UsageError, match=r"257\.0 MiB, past the limit of 256\.0 MiB.*demo/zeros"):
        audit(wheel)


def test_too_many_members(tmp_path, monkeypatch):
    monkeypatch.setattr(listing, "MAX_MEMBERS", 3)
    with pytest.raises(UsageError, match="4 members; the limit is 3"):
        audit(make_wheel(tmp_path))


def test_a_huge_metadata_file(tmp_path):
    with pytest.raises(UsageError, match=r"METADATA is 33\.0 MiB, past the limit of 32\.0 MiB"):
        audit(make_wheel(tmp_path, metadata="\n" * (33 << 20)))


def test_a_file_that_is_missing_or_misnamed(tmp_path):
    with pytest.raises(UsageError, match="does not exist"):
        audit(tmp_path / "demo-1.0-py3-none-any.whl")
    with pytest.raises(UsageError, match="is not a file"):
        audit(tmp_path)
    with pytest.raises(UsageError, match="not named like a wheel"):
        audit(make_wheel(tmp_path).rename(tmp_path / "demo.whl"))


CORRUPTIONS = {
    "ELF header lies past": lambda data: data[:20],
    "past the end": lambda data: data[: len(data) // 2],
    "word size": lambda data: poke(data, 4, "B", 9),
    "program header table": lambda data: poke(data, 32, "Q", 1 << 62),
    "is 7 bytes": lambda data: poke(data, 54, "H", 7),
    "no loaded segment": lambda data: poke(
        data, program_headers(data, PT_DYNAMIC)[0] + 16, "Q", 1 << 40
    ),
}


@pytest.mark.parametrize("words", CORRUPTIONS)
def test_a_corrupt_elf_file(tmp_path, words):
    with pytest.raises(UsageError, match=f"{MODULE} is a corrupt ELF file: .*{words}"):
        audit(make_wheel(tmp_path, {MODULE: CORRUPTIONS[words](module())}))


def test_corrupt_test_data_is_only_a_warning(tmp_path):
    (item,) = audit(make_wheel(tmp_path, {"demo/sample.bin": b"\x7fELF"})).findings
    assert (item.rule, item.severity) == ("unloadable", "warning")


def test_names_that_share_one_long_string_are_refused():
    strings = Strings(b"x" * 100_000 + b"\0")
    with pytest.raises(CorruptError, match="many times longer"):
        list(map(strings.raw, range(100_000)))


@pytest.mark.parametrize("mebibytes", [9, 65])
def test_a_large_member_is_read_from_a_temporary_file(tmp_path, mebibytes):
    data = module("", "-Wl,-z,execstack") + bytes(mebibytes << 20)
    report = audit(make_wheel(tmp_path, {MODULE: data}))
    assert [item.rule for item in report.findings] == ["executable-stack"]


@pytest.mark.parametrize("style", ["gnu", "sysv"])
@pytest.mark.parametrize("has_sections", [True, False])
def test_the_reader_agrees_with_pyelftools(tmp_path, style, has_sections):
    data = rich_module(f"-Wl,--hash-style={style}")
    (tmp_path / "a.so").write_bytes(data)
    with ELFFile.load_from_path(tmp_path / "a.so") as elf:
        symbols = list(elf.get_section_by_name(".dynsym").iter_symbols())[1:]
        needed = [tag.needed for tag in elf.get_section_by_name(".dynamic").iter_tags("DT_NEEDED")]
    data = data if has_sections else poke(data, 40, "Q", 0)
    dynamic = scan.read_binary("a.so", Source.of_bytes(data)).dynamic
    undefined = [symbol.name for symbol in symbols if symbol["st_shndx"] == "SHN_UNDEF"]
    assert (dynamic.needed, [item.name for item in dynamic.imports]) == (needed, undefined)
    defined = [symbol_key(symbol.name) for symbol in symbols if symbol.name not in undefined]
    assert list(dynamic.export_keys) == defined


EDITS = st.lists(
    st.tuples(
        st.integers(0, 2**32),
        st.sampled_from(
            [b"\0", b"\x01", b"\x80", b"\xff", bytes(8), b"\xff" * 8, b"\xff\xff\xff\x7f"]
        )
        | st.binary(min_size=1, max_size=4),
    ),
    min_size=1,
    max_size=6,
)


def mutate(data, edits):
    changed = bytearray(data)
    for seed, patch in edits:
        at = random.Random(seed).randrange(len(data))  # hypothesis alone favours the first bytes.
        changed[at : at + len(patch)] = patch
    return bytes(changed[: len(data)])


def survives(wheel):
    with contextlib.suppress(UsageError):
        report = audit(wheel)
        assert not any("\x1b" in f"{item} {item.fix}" for item in report.findings)
    with contextlib.suppress(UsageError):
        audit_release([wheel, wheel])
        check_size(wheel, limit=1, baseline=wheel)


@settings(SEEDED, max_examples=400)
@given(edits=EDITS, has_sections=st.booleans())
def test_fuzzed_elf_files(tmp_path, edits, has_sections):
    data = rich_module() if has_sections else poke(rich_module(), 40, "Q", 0)
    survives(make_wheel(tmp_path, {MODULE: mutate(data, edits)}))


@settings(SEEDED, max_examples=400)
@given(edits=EDITS)
def test_fuzzed_archives(tmp_path, edits):
    wheel = make_wheel(tmp_path, {"demo/ü": "abc" * 50})
    wheel.write_bytes(mutate(wheel.read_bytes(), edits))
    survives(wheel)


@settings(SEEDED, max_examples=200)
@given(edits=EDITS, member=st.sampled_from(["METADATA", "WHEEL", "RECORD"]))
def test_fuzzed_metadata(tmp_path, edits, member):
    metadata = (
        "Requires-Dist: a[b]>=1; python_version<'4'\nRequires-Python: >=3\nLicense-File: L\n"
        "Project-URL: a, b\nDescription-Content-Type: text/markdown; variant=GFM\n\ntext"
    )

    def edit(pairs):
        return [(n, mutate(data, edits) if n.endswith(member) else data) for n, data in pairs]

    survives(make_wheel(tmp_path, {MODULE: module()}, metadata=metadata, edit=edit))
