"""Stops a library that reaches for the internet. Python runs this in every process that a test starts."""

import os
import socket
from pathlib import Path

_resolve = socket.getaddrinfo


def _resolve_loopback(host, *arguments, **options):
    name = host.decode() if isinstance(host, bytes) else host or "localhost"
    if not (name.startswith("127.") or name in ("localhost", "::1")):
        Path(os.environ["REFUSED_HOST_FILE"]).write_text(name)
        raise socket.gaierror("tests reach loopback only")
    return _resolve(host, *arguments, **options)


socket.getaddrinfo = _resolve_loopback
