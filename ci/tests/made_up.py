"""Small projects for the pep517 backend, which a test writes file by file."""

import json
import subprocess
import zipfile

from harness import HOST, Project

SETUPTOOLS = '[build-system]\nrequires = ["setuptools"]\nbuild-backend = "setuptools.build_meta"\n'
METADATA = '[project]\nname = "demo"\nversion = "1.0"\nreadme = "README.md"\n'

# It needs no package, so a build with it is quick. build.sh fills out/, and may write `tag`.
_OWN_BACKEND = """\
import base64, hashlib, json, os, pathlib, subprocess, sys, tarfile, zipfile

def get_requires_for_build_wheel(config_settings=None):
    asks = pathlib.Path("asks")
    return asks.read_text().split() if asks.exists() else []

def build_sdist(sdist_directory, config_settings=None):
    pathlib.Path("PKG-INFO").write_text("Metadata-Version: 2.1\\nName: demo\\nVersion: 1.0\\n")
    with tarfile.open(os.path.join(sdist_directory, "demo-1.0.tar.gz"), "w:gz") as sdist:
        for name in set(os.listdir()) - {".git"}:
            sdist.add(name, "demo-1.0/" + name)
    return "demo-1.0.tar.gz"

def build_wheel(wheel_directory, config_settings=None, metadata_directory=None):
    out, info = pathlib.Path("out"), "demo-1.0.dist-info"
    (out / "demo").mkdir(parents=True, exist_ok=True)
    (out / "demo/__init__.py").touch()
    (out / "demo/settings.json").write_text(json.dumps(config_settings))
    subprocess.run(["bash", "-e", "build.sh"], check=True)
    tag = "py3-none-any"
    if list(out.rglob("*.so")):
        tag = "cp3{0}-cp3{0}-linux_x86_64".format(sys.version_info[1])
    if os.path.exists("tag"):
        tag = open("tag").read().strip()
    files = {str(p.relative_to(out)): p.read_bytes() for p in sorted(out.rglob("*")) if p.is_file()}
    files[info + "/METADATA"] = (
        b"Metadata-Version: 2.1\\nName: demo\\nVersion: 1.0\\n"
        b"Description-Content-Type: text/markdown\\n\\nA demo.\\n"
    )
    pure = str(tag.endswith("any")).lower()
    files[info + "/WHEEL"] = f"Wheel-Version: 1.0\\nRoot-Is-Purelib: {pure}\\nTag: {tag}\\n".encode()
    record = ""
    for path, data in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
        record += f"{path},sha256={digest},{len(data)}\\n"
    files[info + "/RECORD"] = f"{record}{info}/RECORD,,\\n".encode()
    name = f"demo-1.0-{tag}.whl"
    with zipfile.ZipFile(os.path.join(wheel_directory, name), "w") as wheel:
        for path, data in files.items():
            wheel.writestr(zipfile.ZipInfo(path), data)
    return name
"""


def scripted(script=""):
    """Return the files of a project whose in-tree backend runs that shell script."""
    table = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    return {"pyproject.toml": table, "backend.py": _OWN_BACKEND, "build.sh": script}


def extension(name, answer="42", before=""):
    """Return the source, as C or C++, of a module whose function `answer` returns that number."""
    return f"""\
#include <Python.h>
{before}
static PyObject* answer(PyObject* self, PyObject* args) {{ return PyLong_FromLong({answer}); }}
static PyMethodDef methods[] = {{{{"answer", answer, METH_NOARGS, NULL}}, {{NULL, NULL, 0, NULL}}}};
static struct PyModuleDef module = {{PyModuleDef_HEAD_INIT, "{name}", NULL, -1, methods}};
PyMODINIT_FUNC PyInit_{name}(void) {{ return PyModule_Create(&module); }}
"""


class MadeUp(Project):
    def __init__(self, root, files, *, listing=HOST, git=True):
        super().__init__(root, listing=listing)
        for name, text in {"README.md": "A demo.\n", **files}.items():
            self.write(name, text)
        if git:
            self.git("init", "--quiet", "--initial-branch=main")
            self.commit("Start")

    def member(self, ending):
        """Return the content of the one file in the one wheel whose name ends so."""
        (wheel,) = self.wheels()
        with zipfile.ZipFile(wheel) as archive:
            (name,) = [name for name in archive.namelist() if name.endswith(ending)]
            return archive.read(name)

    def names(self):
        (wheel,) = self.wheels()
        with zipfile.ZipFile(wheel) as archive:
            return archive.namelist()

    def receipt(self):
        (wheel,) = self.wheels()
        (file,) = self.output.rglob(f"{wheel.name}.receipt.json")
        return json.loads(file.read_text())

    def readelf(self, ending, *options):
        binary = self.output / "binary"
        binary.write_bytes(self.member(ending))
        return subprocess.check_output(["readelf", "--wide", *options, binary], text=True)
