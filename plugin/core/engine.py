"""Requests to the engine as generators. They yield while they wait, and closing one cancels its request."""

from collections.abc import Callable, Generator
from typing import TYPE_CHECKING, Any, TypeVar

from .errors import ArtistError

if TYPE_CHECKING:
    from segengine.cli.client import Client, Event
else:
    # Building the zip puts it there.
    from .client import Client, Event

Result = TypeVar("Result")
Steps = Generator[None, None, Result]


class Engine:
    def __init__(self, python: str) -> None:
        self.python = python
        self.client = Client(python)
        self._unread: dict[int, list[Event]] = {}

    def ask(self, op: str, on_event: Callable[[Event], None], **args: Any) -> Steps[Any]:
        number = self.client.request(op, **args)
        unread = self._unread[number] = []
        try:
            while True:
                yield
                for event in self.client.poll():
                    self._unread.get(event["id"], []).append(event)
                while unread:
                    event = unread.pop(0)
                    if event["event"] == "done":
                        return event["result"]
                    if event["event"] in ("error", "cancelled"):
                        raise ArtistError(event.get("message", "The engine was stopped."))
                    on_event(event)
        finally:
            del self._unread[number]
            self.client.cancel(number)
