"""What Bazel's JVM must be told of the machine and of the company's network."""

from __future__ import annotations

import base64
import hashlib
import re
import struct
import urllib.parse
from collections.abc import Mapping
from pathlib import Path

from tfci.base.files import replacing

_TRUST_STORE_PASSWORD = "changeit"
"""Java's customary one. The store holds only public certificates."""


def jvm_options(env: Mapping[str, str], jobs: int, work: Path) -> list[str]:
    # On a small machine, the optimising JIT takes more CPU from the compilers than it gives back.
    options = ["-XX:TieredStopAtLevel=1"] if jobs <= 4 else []
    bundle = Path(env["SSL_CERT_FILE"])
    if bundle.is_relative_to(work):  # It is the copy of the caller's own, and not the lock's.
        store = bundle.with_suffix(".jks")
        if not store.exists():
            with replacing(store) as partial:
                partial.write_bytes(java_trust_store(bundle.read_bytes()))
        options.append(f"-Djavax.net.ssl.trustStore={store}")
        options.append(f"-Djavax.net.ssl.trustStorePassword={_TRUST_STORE_PASSWORD}")
    # Downloads read the proxy variables themselves, password included. gRPC reads only these.
    for scheme in ("http", "https"):
        proxy = env.get(f"{scheme}_proxy") or env.get(f"{scheme.upper()}_PROXY", "")
        try:
            url = urllib.parse.urlsplit(proxy if "://" in proxy else f"//{proxy}")
            if url.hostname:
                options.append(f"-D{scheme}.proxyHost={url.hostname}")
                options.append(f"-D{scheme}.proxyPort={url.port or 80}")
        except ValueError:
            continue  # Bazel names the malformed variable if it ever needs it.
    direct = (env.get("no_proxy") or env.get("NO_PROXY", "")).replace(",", " ").split()
    if direct:
        hosts = [form for host in direct for form in (host.lstrip("."), f"*.{host.lstrip('.')}")]
        options.append(f"-Dhttp.nonProxyHosts={'|'.join(['localhost', '127.*', *hosts])}")
    return options


def java_trust_store(pem: bytes) -> bytes:
    """Return the certificates as a JKS file. keytool would need a JVM start for each of them."""
    bodies = re.findall(rb"-----BEGIN CERTIFICATE-----([\w+/=\s]*)-----END CERTIFICATE-----", pem)
    store = struct.pack(">III", 0xFEEDFEED, 2, len(bodies))
    for index, body in enumerate(bodies):
        alias, der = b"ca%d" % index, base64.b64decode(body + b"==")
        store += struct.pack(">IH", 2, len(alias)) + alias
        store += struct.pack(">QH5sI", 0, 5, b"X.509", len(der)) + der
    salt = _TRUST_STORE_PASSWORD.encode("utf-16-be") + b"Mighty Aphrodite"
    return store + hashlib.sha1(salt + store, usedforsecurity=False).digest()
