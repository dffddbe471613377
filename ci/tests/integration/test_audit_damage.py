"""The audit of compiled files that are damaged or large: a refusal, never a traceback."""

import random
import struct

import pytest
from elftools.elf.elffile import ELFFile
from hypothesis import given, settings
from hypothesis import strategies as st

from foreign_binaries import native_findings
from fuzzing import EDITS, SEEDED, audit, mutate, survives
from tfci.audit import native
from tfci.audit.archive import Archive
from tfci.audit.binary import Source
from tfci.audit.dynamic import symbol_key
from tfci.audit.elf import PT_DYNAMIC
from tfci.audit.scan import scan
from tfci.base.errors import UsageError
from wheel_factory import MODULE, TAG, library, make_wheel, module, poke, program_headers

RICH = """int helper(void), puts(const char *); __thread int a;
    int use(void) { return helper() + puts("") + a; }
    __attribute__((section(".nv_fatbin"), used)) static const unsigned fat[20] =
        {0xBA55ED50, 0x100001, 64, 0, 0x1010002, 64, 0, 0, 0, 0, 0, 80};"""


def rich_module(*flags):
    flags = ("-Wl,-rpath,$ORIGIN,-z,noseparate-code,-z,norelro,-z,x86-64-v2", "-s", *flags)
    return module(RICH, *flags, libraries=(library("libfoo.so"),))


def test_a_truncated_archive(tmp_path):
    wheel = make_wheel(tmp_path, {MODULE: module()})
    whole = wheel.read_bytes()
    for size in (0, 3, len(whole) // 2, len(whole) - 1):
        wheel.write_bytes(whole[:size])
        with pytest.raises(UsageError, match=f"{wheel.name} is not a readable wheel"):
            audit(wheel)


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


@pytest.mark.parametrize("mebibytes", [9, 65])
def test_a_large_member_is_read_from_a_temporary_file(tmp_path, mebibytes):
    data = module("", "-Wl,-z,execstack") + bytes(mebibytes << 20)
    findings = native_findings(tmp_path, {MODULE: data}, TAG)
    assert [item.rule for item in findings] == ["executable-stack"]


@pytest.mark.parametrize("name", [b".shstrtab", b".anything"])
def test_section_names_are_found_amid_the_parts_that_are_not_kept(tmp_path, name):
    """With the second name the reader drops the table, and must inflate the member again."""
    data = module("", "-g").replace(b".shstrtab", name)
    headers, _, _, _, _, size, count, names = struct.unpack_from("<QIHHHHHH", data, 0x28)
    offset, length = struct.unpack_from("<QQ", data, headers + names * size + 24)
    padding = random.Random(0).randbytes(5 << 20)
    moved = data + padding + data[offset : offset + length] + padding
    table = poke(data[headers:][: size * count], names * size + 24, "Q", len(data + padding))
    whole = poke(moved, 0x28, "Q", len(moved)) + table

    def sections(content):
        wheel = make_wheel(tmp_path, {MODULE: content})
        with Archive(wheel) as archive, scan(archive, lambda member, start: None) as members:
            (member,) = (each for each in members if each.name == MODULE)
        return [section.name for section in member.binary.elf.sections]

    assert ".debug_info" in sections(data)
    assert sections(whole) == sections(data)


@pytest.mark.parametrize("style", ["gnu", "sysv"])
@pytest.mark.parametrize("has_sections", [True, False])
def test_the_reader_agrees_with_pyelftools(tmp_path, style, has_sections):
    data = rich_module(f"-Wl,--hash-style={style}")
    (tmp_path / "a.so").write_bytes(data)
    with ELFFile.load_from_path(tmp_path / "a.so") as elf:
        symbols = list(elf.get_section_by_name(".dynsym").iter_symbols())[1:]
        needed = [tag.needed for tag in elf.get_section_by_name(".dynamic").iter_tags("DT_NEEDED")]
    data = data if has_sections else poke(data, 40, "Q", 0)
    dynamic = native.read_binary("a.so", Source.of_bytes(data)).dynamic
    undefined = [symbol.name for symbol in symbols if symbol["st_shndx"] == "SHN_UNDEF"]
    assert (dynamic.needed, [item.name for item in dynamic.imports]) == (needed, undefined)
    defined = [symbol_key(symbol.name) for symbol in symbols if symbol.name not in undefined]
    assert sorted(dynamic.export_keys) == sorted(defined)


@settings(SEEDED, max_examples=400)
@given(edits=EDITS, has_sections=st.booleans())
def test_fuzzed_elf_files(tmp_path, edits, has_sections):
    data = rich_module() if has_sections else poke(rich_module(), 40, "Q", 0)
    survives(make_wheel(tmp_path, {MODULE: mutate(data, edits)}))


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
