"""Running the API."""

import os
import socket

import uvicorn

from service.api.app import create_app
from service.api.isolation import fork_server_environment
from service.api.listening import listen
from service.api.protocol import Protocol, most_connections
from workers.settings import store_settings

_TICKS_A_SECOND = 10


class _Server(uvicorn.Server):
    def __init__(self) -> None:
        self.app = create_app()
        Protocol.most_connections = most_connections()
        config = uvicorn.Config(
            self.app,
            http=Protocol,
            log_config=None,
            access_log=False,
            server_header=False,
            ws="none",
            timeout_keep_alive=75,
            timeout_graceful_shutdown=round(store_settings().drain_seconds),
        )
        super().__init__(config)

    @property
    def has_failed(self) -> bool:
        return bool(self.app.state.changes.has_failed)

    async def on_tick(self, counter: int) -> bool:
        if counter % _TICKS_A_SECOND == 0:
            for connection in list(self.server_state.connections):
                assert isinstance(connection, Protocol)
                connection.drop_if_stalled()
        # Better to be restarted than to serve with a part missing.
        return await super().on_tick(counter) or self.has_failed

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self.app.state.changes.close()
        await super().shutdown(sockets)


def run_api(host: str, port: int) -> None:
    """Serve until SIGTERM."""
    os.environ.update(fork_server_environment())
    server = _Server()
    server.run([listen(host, port)])
    if server.has_failed:
        raise SystemExit(1)
