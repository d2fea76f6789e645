"""Where the API may listen."""

import ipaddress
import socket

from core.models.errors import SepsetError
from workers.settings import store_settings


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def listen(host: str, port: int) -> socket.socket:
    if not store_settings().api_keys and not is_loopback(host):
        message = (
            f"Without a key, anyone who can reach {host} could use the service and read its data. "
            "Set one first, for example: export SEPSET_API_KEYS=$(openssl rand -hex 24)"
        )
        raise SepsetError("key_required", message)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        message = f"Cannot listen on {host} port {port}: {error.strerror}. Try another --port."
        raise SepsetError("cannot_listen", message) from error


def check_address(host: str, port: int) -> int:
    """Refuse a bad address before the slow part of starting. Port 0 becomes a free one."""
    with listen(host, port) as trial:
        return int(trial.getsockname()[1])
