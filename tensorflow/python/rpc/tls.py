"""Mutual TLS."""

from __future__ import annotations

import codecs
import dataclasses
import os
import ssl
from typing import Any

from tensorflow.python.rpc import transport

_VARIABLES = ("TF_TLS_CERTIFICATE", "TF_TLS_PRIVATE_KEY", "TF_TLS_AUTHORITY")
_MAX_FILE_BYTES = 1 << 20


@dataclasses.dataclass(frozen=True, repr=False)
class TLS:
    """The PEM files of one process: its certificate and key, and the authority that it trusts.

    Both ends of a connection must show a certificate that the authority signed. Where none is
    passed, the variables TF_TLS_CERTIFICATE, TF_TLS_PRIVATE_KEY and TF_TLS_AUTHORITY name the files.
    """

    certificate: str | os.PathLike[str]
    private_key: str | os.PathLike[str]
    authority: str | os.PathLike[str]


def resolve(tls: TLS | None) -> TLS | None:
    """Returns `tls`, or else what the environment names."""
    if tls is not None:
        if not isinstance(tls, TLS):
            raise TypeError(f"`tls` must be a tf.distribute.TLS, not {type(tls).__name__}.")
        return tls
    missing = [name for name in _VARIABLES if not os.environ.get(name)]
    if len(missing) == len(_VARIABLES):
        return None
    if missing:
        raise ValueError(f"TLS is set up in part. Set {' and '.join(missing)} too.")
    return TLS(*(os.environ[name] for name in _VARIABLES))


def server_credentials(tls: TLS) -> Any:
    certificate, key, authority = _load(tls)
    return transport.library().ssl_server_credentials(
        [(key, certificate)], root_certificates=authority, require_client_auth=True
    )


def channel_credentials(tls: TLS) -> Any:
    certificate, key, authority = _load(tls)
    return transport.library().ssl_channel_credentials(authority, key, certificate)


def _load(tls: TLS) -> list[bytes]:
    """Reads and checks the files. gRPC would only log their faults, and then fail to connect."""
    contents = [_read(getattr(tls, field.name), field.name) for field in dataclasses.fields(tls)]
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        context.load_verify_locations(tls.authority)
    except ssl.SSLError:
        raise ValueError(f"The TLS authority {tls.authority} holds no PEM certificate.") from None
    try:
        context.load_cert_chain(tls.certificate, tls.private_key, password="")
    except ssl.SSLError:
        raise ValueError(
            f"{tls.certificate} and {tls.private_key} are not a TLS certificate and its key. Both "
            "must be PEM files, and the key must have no password."
        ) from None
    return contents


def _read(path: str | os.PathLike[str], role: str) -> bytes:
    if isinstance(path, bytes) or "-----BEGIN" in str(path):  # It may be a key: never repeat it.
        raise ValueError(f"The TLS {role} must be the name of a file, not its contents.")
    try:
        with open(path, "rb") as file:
            contents = file.read(_MAX_FILE_BYTES + 1)
    except OSError as error:
        raise ValueError(f"Cannot read the TLS {role} {path}: {error.strerror}.") from None
    if len(contents) > _MAX_FILE_BYTES:
        raise ValueError(f"The TLS {role} {path} is larger than 1 MB. Name a PEM file.")
    return contents.removeprefix(codecs.BOM_UTF8)
