"""The public server as a process of its own, on loopback, and a plain client to load it with."""

import asyncio
import json
import secrets
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from tests.browser import _wait_for, free_port


class Server:
    """``crowdhawkes serve`` for a home folder. All that it prints goes to ``log``."""

    def __init__(self, home, *options, port=None):
        self.home, self.options, self.port = home, options, port or free_port()
        self.url, self.log = f"http://127.0.0.1:{self.port}", home / "server.log"

    def start(self):
        command = [sys.executable, "-m", "crowdhawkes", "serve", "--port", str(self.port)]
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [*command, "--home", str(self.home), *self.options],
                stdout=log, stderr=log, cwd=self.home,
            )  # fmt: skip
        try:
            _wait_for(self.url, self.process)
        except BaseException:
            self.kill()
            raise
        return self

    def kill(self, *_):
        self.process.kill()
        self.process.wait()

    __enter__, __exit__ = start, kill


def run(coroutine):
    """In a thread of its own, since Playwright keeps an event loop running in the main one."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, coroutine).result()


def bodies(checkout, count):
    """Messages that are spread evenly over cells and topics."""
    cells, topics = checkout.map.grid.n_cells, len(checkout.topics)
    for n in range(count):
        topic = n // cells % topics
        words = checkout.topics[topic].words[n % 100 :][:3]
        fields = {"checkout": checkout.id, "cell": n % cells, "topic": topic, "words": words}
        yield json.dumps({**fields, "id": secrets.token_hex(16)}).encode()


async def send_all(port, messages, waits, clients=50, patience=120):
    """Send each message until it is acknowledged, and add how long that took to ``waits``."""

    async def client():
        reader = writer = None
        for body in messages:
            start = time.perf_counter()
            request = b"POST /api/reports HTTP/1.1\r\nHost: 127.0.0.1\r\n"
            request += b"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n" % len(body)
            while True:
                try:
                    if writer is None:
                        reader, writer = await asyncio.open_connection("127.0.0.1", port)
                    writer.write(request + body)
                    reply = await reader.readuntil(b"}")
                    break
                except (OSError, asyncio.IncompleteReadError):
                    writer = writer and writer.close()
                    await asyncio.sleep(0.25)
            assert reply.startswith(b"HTTP/1.1 200"), reply
            waits.append(time.perf_counter() - start)
        if writer:
            writer.close()

    await asyncio.wait_for(asyncio.gather(*(client() for _ in range(clients))), patience)
