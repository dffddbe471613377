"""Servers of a cluster."""

from tensorflow.python.distribute.server import Server
from tensorflow.python.rpc.tls import TLS

__all__ = ["TLS", "Server"]
