"""This workspace's own wheel rule. Usage: pack.py WHEEL MODULE LIBRARY"""

import base64
import hashlib
import sys
import zipfile
from pathlib import Path

wheel, module, library = map(Path, sys.argv[1:])
files = {
    "who/__init__.py": module.read_bytes() + b"BUILT_BY = '%d.%d'\n" % sys.version_info[:2],
    "who/libwho.so": library.read_bytes(),
    "who-1.0.dist-info/METADATA": b"Metadata-Version: 2.1\nName: who\nVersion: 1.0\n"
    b"Description-Content-Type: text/plain\n\nNames its compiler.\n",
    "who-1.0.dist-info/WHEEL": b"Wheel-Version: 1.0\nRoot-Is-Purelib: false\n"
    b"Tag: py3-none-linux_x86_64\n",
}
record = "who-1.0.dist-info/RECORD,,\n"
with zipfile.ZipFile(wheel, "w") as archive:
    for name, content in files.items():
        archive.writestr(name, content)
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
        record += f"{name},sha256={digest},{len(content)}\n"
    archive.writestr("who-1.0.dist-info/RECORD", record)
