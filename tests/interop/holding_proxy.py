"""A TCP proxy that can keep bytes back, as a network that is cut does."""

import asyncio
import threading
from contextlib import suppress

from broker import HOST, PATIENCE_SECONDS

HELD_BYTES_MAX = 64 << 20


class HoldingProxy:
    """Its `port` leads to `target_port`, both on loopback."""

    def __init__(self, target_port):
        self._target_port = target_port
        self._is_flowing = asyncio.Event()
        self._is_flowing.set()
        self._links = set()
        # The links whose clients have gone while their bytes were held.
        self._orphans = set()
        # What clients have sent since `hold`.
        self.held = bytearray()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._server = self._call(asyncio.start_server(self._serve, HOST, 0))
        self.port = self._server.sockets[0].getsockname()[1]

    def hold(self):
        """From now on nothing passes either way, not even the end of a connection."""
        self.held = bytearray()
        self._loop.call_soon_threadsafe(self._is_flowing.clear)

    def deliver(self):
        """Passes on all that was held, and waits until the target is done with those who left."""
        self._call(self._deliver())

    def drop(self):
        """Ends every connection, with what was held of it. New ones pass."""
        self._call(self._drop())

    def close(self):
        self._loop.call_soon_threadsafe(self._server.close)
        self.drop()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _call(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(PATIENCE_SECONDS)

    async def _deliver(self):
        self._is_flowing.set()
        await asyncio.gather(*self._orphans, return_exceptions=True)

    async def _drop(self):
        for link in self._links:
            link.cancel()
        await asyncio.gather(*self._links, return_exceptions=True)
        self._is_flowing.set()

    async def _serve(self, from_client, to_client):
        link = asyncio.current_task()
        self._links.add(link)
        writers = [to_client]
        try:
            with suppress(OSError, asyncio.CancelledError):
                from_target, to_target = await asyncio.open_connection(HOST, self._target_port)
                writers.append(to_target)
                async with asyncio.TaskGroup() as tasks:
                    requests = tasks.create_task(self._carry(from_client, to_target, link))
                    await self._carry(from_target, to_client)
                    requests.cancel()
        finally:
            self._links.discard(link)
            self._orphans.discard(link)
            for writer in writers:
                writer.close()

    async def _carry(self, source, sink, clients_link=None):
        """Goes on reading while it holds, since a reset would take unread bytes with it."""
        chunks = asyncio.Queue(HELD_BYTES_MAX >> 16)

        async def read():
            with suppress(OSError):
                while chunk := await source.read(1 << 16):
                    if clients_link and not self._is_flowing.is_set():
                        self.held += chunk
                    await chunks.put(chunk)
            if clients_link:
                self._orphans.add(clients_link)
            await chunks.put(b"")

        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(read())
            while (chunk := await chunks.get()) and await self._is_flowing.wait():
                with suppress(OSError):
                    if not sink.is_closing():
                        sink.write(chunk)
                        await sink.drain()
        await self._is_flowing.wait()
        with suppress(OSError):
            sink.write_eof()
