"""Writes small Mach-O and PE files, for which this machine has no linker.

test_audit_corpus.py holds the readers to files that Apple's and Microsoft's linkers made.
"""

import hashlib
import struct
import zipfile

from tfci.audit import AuditOptions
from tfci.audit.run import audit_native_code
from wheel_factory import make_wheel

PAGE = 4096
RETURN = b"\xc3"
# What GCC makes of crtfastmath.c.
FAST_MATH = {
    "x86_64": bytes.fromhex("0fae5c24fc 814c24fc40800000 0fae5424fc c3"),
    "amd64": bytes.fromhex("4883ec18 0fae5c240c 814c240c40800000 0fae54240c 4883c418 c3"),
    "arm64": bytes.fromhex("0020a052 00441bd5 c0035fd6"),
}
_MACH_CPUS = {"x86_64": 0x1000007, "arm64": 0x100000C}
_PE_CPUS = {"x86": 0x14C, "amd64": 0x8664, "arm64": 0xAA64}


def native_findings(folder, files, tag, *, metadata="", programs=(), **options):
    """Audit a wheel with these files, and return the findings of the rules for native code."""

    def with_modes(pairs):
        for name, data in pairs:
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if name in programs else 0o100644) << 16
            yield entry, data

    wheel = make_wheel(folder, files, tag=tag, metadata=metadata, edit=with_modes)
    return audit_native_code(wheel, AuditOptions(**options)).findings


def only(findings, rule, *words, severity="error"):
    assert [(item.rule, item.severity) for item in findings] == [(rule, severity)]
    assert findings[0].fix
    for word in words:
        assert word in f"{findings[0]} {findings[0].fix}"


def mach_o(
    cpu="arm64",
    *,
    minimum=(11, 0),
    platform=1,
    program=False,
    name="",
    needs=(),
    weak=(),
    rpaths=(),
    exports=(),
    imports=(),
    code=RETURN,
    constructor=False,
    signed=True,
    with_trie=True,
):
    """Return a file of three pages: the commands, the code, and the tables."""

    def command(number, layout, *values, text=""):
        body = struct.pack(f"<{layout}", *values) + (text.encode() + b"\0" if text else b"")
        body += bytes(-len(body) % 8)
        return struct.pack("<II", number, 8 + len(body)) + body

    def dylib(number, text):
        return command(number, "4I", 24, 0, 0, 0, text=text)

    def section(title, at, size, flags):
        return struct.pack("<16s16s2Q8I", title, b"__TEXT", at, size, at, 0, 0, 0, flags, 0, 0, 0)

    starts = struct.pack("<I", PAGE) if constructor else b""
    sections = section(b"__text", PAGE, len(code), 0x80000400)
    sections += section(b"__init_offsets", PAGE + 512, len(starts), 0x16)
    strings, symbols = b"\0", b""
    for symbol, kind in [*((s, 0x0F) for s in exports), *((s, 0x01) for s in imports)]:
        symbols += struct.pack("<IBBHQ", len(strings), kind, kind > 1, 0, 0)
        strings += f"_{symbol}\0".encode()
    trie = _trie(exports)
    tables = (symbols + strings + trie).ljust(PAGE, b"\0")
    strings_at = 2 * PAGE + len(symbols)
    segment = (b"__TEXT", 0, 2 * PAGE, 0, 2 * PAGE, 5, 5, 2, 0, sections)
    commands = [
        command(0x19, f"16s4Q4I{len(sections)}s", *segment),
        command(0x32, "4I", platform, minimum[0] << 16 | minimum[1] << 8, 0, 0),
        command(0x2, "4I", 2 * PAGE, len(symbols) // 16, strings_at, len(strings)),
        command(0xB, "6I48x", 0, 0, 0, len(exports), len(exports), len(imports)),
        *([dylib(0xD, name)] if name else []),
        *(dylib(0xC, text) for text in ("/usr/lib/libSystem.B.dylib", *needs)),
        *(dylib(0x80000018, text) for text in weak),
        *(command(0x8000001C, "I", 12, text=text) for text in rpaths),
    ]
    if with_trie:
        commands.append(command(0x80000033, "2I", strings_at + len(strings), len(trie)))
    if signed:
        commands.append(command(0x1D, "2I", 3 * PAGE, len(_signature(bytes(3 * PAGE)))))
    body = b"".join(commands)
    kind = 2 if program else 6 if name else 8
    header = struct.pack(
        "<8I", 0xFEEDFACF, _MACH_CPUS[cpu], 0, kind, len(commands), len(body), 0, 0
    )
    text = (code.ljust(512, b"\0") + starts).ljust(PAGE, b"\0")
    data = (header + body).ljust(PAGE, b"\0") + text + tables
    return data + _signature(data) if signed else data


def _trie(names):
    """The root has a branch for each name. Offsets are ULEB128 numbers of two bytes."""
    labels = [f"_{name}\0".encode() for name in names]
    leaf = 2 + sum(len(label) + 2 for label in labels)
    branches = b"".join(label + bytes([0x80 | leaf & 0x7F, leaf >> 7]) for label in labels)
    return bytes([0, len(labels)]) + branches + b"\2\0\0\0"


def _signature(data):
    pages = [data[at : at + PAGE] for at in range(0, len(data), PAGE)]
    hashes = b"".join(hashlib.sha256(page).digest() for page in pages)
    fields = (0xFADE0C02, 48 + len(hashes), 0x20001, 2, 48, 44, 0, len(pages), len(data))
    directory = struct.pack(">9I4B4x4s", *fields, 32, 2, 0, 12, b"id") + hashes
    return struct.pack(">5I", 0xFADE0CC0, 20 + len(directory), 1, 0, 20) + directory


def universal(*slices):
    room = 4 * PAGE
    header = struct.pack(">2I", 0xCAFEBABE, len(slices))
    for index, data in enumerate(slices, 1):
        (cpu,) = struct.unpack_from("<I", data, 4)
        header += struct.pack(">5I", cpu, 0, index * room, len(data), 14)
    return b"".join(part.ljust(room, b"\0") for part in (header, *slices[:-1])) + slices[-1]


def pe(cpu="amd64", *, program=False, exports=(), imports=None, dotnet=False, constructor=b""):
    """Return a file with one section. `imports` has the functions to take from each DLL."""
    section = bytearray()
    base, word = 0x10000000, "I" if cpu == "x86" else "Q"

    def add(layout, *values):
        section.extend(bytes(-len(section) % 8))
        address = PAGE + len(section)
        section.extend(struct.pack(f"<{layout}", *values))
        return address

    def add_text(text):
        return add(f"{len(text) + 1}s", text.encode())

    code = add("64s", constructor or RETURN)
    descriptors = []
    for dll, functions in {"KERNEL32.dll": ["Sleep"], **(imports or {})}.items():
        entries = [add_text(f"\0\0{function}") for function in functions]
        table = add(f"{len(entries) + 1}{word}", *entries, 0)
        descriptors += [table, 0, 0, add_text(dll), table]
    directories = {1: add(f"{len(descriptors)}I20x", *descriptors)}
    if count := len(exports):
        names = add(f"{count}I", *[add_text(name) for name in sorted(exports)])
        functions, ordinals = add(f"{count}I", *[code] * count), add(f"{count}H", *range(count))
        directories[0] = add("16x6I", 1, count, count, functions, names, ordinals)
    if dotnet:
        directories[14] = add("I12xI52x", 72, 1)
    if constructor:
        add("qQQ", -1, base + code, 0)
    section.extend(bytes(-len(section) % 512))

    linker = 2 if constructor else 14
    start = (0x10B, "HB25xI") if cpu == "x86" else (0x20B, "HB21xQ")
    optional = struct.pack(f"<{start[1]}", start[0], linker, base)
    optional += struct.pack(f"<2I16x2I8x4{word}4xI", PAGE, 512, 16 * PAGE, 512, 0, 0, 0, 0, 16)
    for index in range(16):
        optional += struct.pack("<2I", directories.get(index, 0), 40 * (index in directories))
    flags = 0x0002 if program else 0x2002
    headers = b"MZ".ljust(60, b"\0") + struct.pack("<I", 64)
    headers += (
        b"PE\0\0" + struct.pack("<2H12x2H", _PE_CPUS[cpu], 1, len(optional), flags) + optional
    )
    size = len(section)
    headers += struct.pack("<8s4I12xI", b".text", size, PAGE, size, 512, 0x60000020)
    return headers.ljust(512, b"\0") + section
