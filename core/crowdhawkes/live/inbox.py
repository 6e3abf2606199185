"""Messages waiting for the disk. Those that arrive during one commit share the next."""

import asyncio
from collections.abc import Callable, Sequence

from crowdhawkes.errors import InputError
from crowdhawkes.live.database import StoreError
from crowdhawkes.live.message import Message

MAX_WAITING = 5_000
LINGER = 0.002
"""Seconds. A commit costs more than this, so it waits while others keep joining it."""
MOST_LINGERS = 10

Receiver = Callable[[Sequence[Message]], Sequence[InputError | None]]


class Inbox:
    def __init__(self, receive: Receiver) -> None:
        self._receive = receive
        self._waiting: list[tuple[Message, asyncio.Future[Exception | None]]] = []
        self._writer: asyncio.Task[None] | None = None

    async def deliver(self, message: Message) -> None:
        """Return once the message is on disk, or raise why it is not."""
        if len(self._waiting) >= MAX_WAITING:
            raise StoreError("Messages are arriving faster than they can be stored.")
        outcome = asyncio.get_running_loop().create_future()
        self._waiting.append((message, outcome))
        if self._writer is None or self._writer.done():
            self._writer = asyncio.create_task(self._write())
        if error := await asyncio.shield(outcome):
            raise error

    async def _write(self) -> None:
        while batch := self._waiting:
            for _ in range(MOST_LINGERS):
                joined = len(batch)
                await asyncio.sleep(LINGER)
                if len(batch) == joined:
                    break
            self._waiting = []
            errors: Sequence[Exception | None]
            try:
                errors = await asyncio.to_thread(self._receive, [message for message, _ in batch])
            except Exception as error:  # Every sender must hear of it, or would wait for ever.
                errors = [error] * len(batch)
            for (_, outcome), result in zip(batch, errors, strict=True):
                outcome.set_result(result)
