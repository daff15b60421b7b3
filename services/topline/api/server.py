"""The HTTP server, which drains before it stops."""

import asyncio
import socket

import uvicorn
from fastapi import FastAPI


class DrainingServer(uvicorn.Server):
    """While a lame duck, it fails /readyz and serves on. Then all who wait get an answer."""

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        assert isinstance(self.config.app, FastAPI)
        state = self.config.app.state
        state.stopping = True
        asyncio.get_running_loop().call_later(self.config.timeout_lame_duck, state.waiter.close)
        await super().shutdown(sockets)
