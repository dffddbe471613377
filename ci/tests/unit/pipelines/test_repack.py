"""A wheel that was taken apart for its repair comes together whole."""

import io
import zipfile

from hypothesis import given, settings
from hypothesis import strategies as st
from wheel.wheelfile import WheelFile

from tfci.pipelines.wheel import repack

NAME = "demo-1-cp311-cp311-linux_x86_64.whl"
PATHS = st.text('ab ,"é', min_size=1, max_size=4).map("demo/{}.x".format)
CONTENTS = st.binary(max_size=50) | st.binary(max_size=50).map(b"\x7fELF".__add__)


class Pipe(io.BytesIO):
    """Makes zipfile put each member's sizes after its data, as some tools do."""

    def seek(self, *_):
        raise OSError


@settings(max_examples=40)
@given(
    st.dictionaries(PATHS, CONTENTS), st.sampled_from([zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
)
def test_every_file_survives_with_a_true_record(tmp_path_factory, files, method):
    built, part, repaired, final = (tmp_path_factory.mktemp("stage") / NAME for _ in range(4))
    files = files | {"demo-1.dist-info/METADATA": b"Name: demo\n"}
    with zipfile.ZipFile(pipe := Pipe(), "w", method) as archive:
        for name, content in (files | {"demo/": b"", "demo-1.dist-info/RECORD": b""}).items():
            archive.writestr(name, content)
    built.write_bytes(pipe.getvalue())
    repack.write_native_part(built, part)
    with zipfile.ZipFile(part) as source, WheelFile(repaired, "w") as target:
        given_to_auditwheel = [name for name in source.namelist() if not name.endswith("RECORD")]
        for name in given_to_auditwheel:
            target.writestr(name, source.read(name))
    assert set(given_to_auditwheel) == {
        n for n, c in files.items() if c[:4] == b"\x7fELF" or "META" in n
    }
    repack.join(built, repaired, final)
    with WheelFile(final) as result:  # It checks each file against RECORD.
        *names, last = result.namelist()
        assert ({name: result.read(name) for name in names}, last) == (
            files,
            "demo-1.dist-info/RECORD",
        )
