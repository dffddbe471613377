"""Usage: pack.py MODULE... WHEEL"""

import base64
import hashlib
import sys
import zipfile
from pathlib import Path

*modules, wheel = map(Path, sys.argv[1:])
_, version, tag = wheel.stem.split("-", 2)
info = f"own-{version}.dist-info"
files = {f"own/{module.name}": module.read_text() for module in modules}
files[f"{info}/METADATA"] = f"Metadata-Version: 2.1\nName: own\nVersion: {version}\n"
files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n"
record = f"{info}/RECORD,,\n"
with zipfile.ZipFile(wheel, "w") as archive:
    for name, text in files.items():
        archive.writestr(name, text)
        digest = base64.urlsafe_b64encode(hashlib.sha256(text.encode()).digest()).rstrip(b"=")
        record += f"{name},sha256={digest.decode()},{len(text)}\n"
    archive.writestr(f"{info}/RECORD", record)
