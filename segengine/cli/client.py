"""How a host talks to `segengine serve`. Hosts carry a copy, so it needs only Python 3.9's standard library."""

from __future__ import annotations

import itertools
import json
import os
import queue
import subprocess
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO, Any

PROTOCOL = 1
ENDINGS = ("done", "error", "cancelled")

Event = dict[str, Any]


class EngineError(Exception):
    """The message is for the artist."""


class Client:
    """Only `call` and `close` block. The engine is started when it is needed, and again if it has died.

    Every request is safe to repeat, so those under way when it dies are sent once more.
    """

    def __init__(self, python: str | os.PathLike[str] | Sequence[str]) -> None:
        """`python` is the interpreter of the engine's own environment, or a whole command that serves."""
        if isinstance(python, (str, os.PathLike)):
            python = [os.fspath(python), "-I", "-m", "segengine", "serve"]
        self._command = list(python)
        self._numbers = itertools.count(1)
        self._open: dict[int, Event] = {}
        self._repeated: set[int] = set()
        self._cancelled: set[int] = set()
        self._unread: list[Event] = []
        self._engine: _Engine | None = None

    @property
    def busy(self) -> bool:
        return bool(self._open or self._unread)

    @property
    def pid(self) -> int | None:
        return self._engine.process.pid if self._engine else None

    def start(self) -> None:
        """Ahead of the first request, so that it is warm by then."""
        if self._engine is None:
            self._engine = _Engine(self._command)

    def request(self, op: str, **args: Any) -> int:
        """The number by which `poll` reports on it. Its last event is always one of ENDINGS."""
        number = next(self._numbers)
        message = json.loads(json.dumps({"id": number, "op": op, "args": args}, default=_plain))
        self._collect(0)
        self._open[number] = message
        self._send(message)
        return number

    def cancel(self, number: int | None = None) -> None:
        """One request, or all."""
        for one in [one for one in self._open if number in (None, one)]:
            self._cancelled.add(one)
            self._send({"id": one, "op": "cancel"})

    def poll(self, timeout: float = 0) -> list[Event]:
        """The events since the last call. Waits up to `timeout` seconds for the first."""
        self._collect(0 if self._unread else timeout)
        events, self._unread = self._unread, []
        return events

    def call(self, op: str, on_event: Callable[[Event], None] | None = None, **args: Any) -> Any:
        """Wait for a request's result. Other requests' events are kept for `poll`."""
        number = self.request(op, **args)
        while True:
            own = [event for event in self._unread if event["id"] == number]
            self._unread = [event for event in self._unread if event["id"] != number]
            for event in own:
                if event["event"] == "done":
                    return event["result"]
                if event["event"] in ENDINGS:
                    raise EngineError(event.get("message", "Cancelled."))
                if on_event:
                    on_event(event)
            self._collect(1)

    def close(self) -> None:
        engine, self._engine = self._engine, None
        if engine:
            engine.stop()
        for number in list(self._open):
            self._note({"id": number, "event": "cancelled"})

    def _send(self, message: Event) -> None:
        try:
            self.start()
        except OSError as error:
            self._fail(f"The engine cannot be started ({self._command[0]}: {error.strerror}). Install it again.")
        if self._engine:
            self._engine.outbox.put(json.dumps(message).encode() + b"\n")

    def _collect(self, timeout: float) -> None:
        with suppress(queue.Empty):
            while self._engine:
                event, timeout = self._engine.inbox.get(timeout > 0, timeout), 0
                if event is None:
                    self._recover(self._engine)
                elif event.get("event") == "ready" and event.get("protocol") != PROTOCOL:
                    self._fail("The engine and this plug-in are of different versions. Install both again.")
                    self.close()
                elif event.get("id") in self._open:
                    self._note(event)

    def _recover(self, dead: _Engine) -> None:
        self._engine, cause = None, dead.stop()
        for number, message in list(self._open.items()):
            if number in self._cancelled:
                self._note({"id": number, "event": "cancelled"})
            elif number in self._repeated:
                self._note({"id": number, "event": "error", "message": f"The engine stopped twice: {cause}"})
            elif number in self._open:
                self._repeated.add(number)
                self._send(message)

    def _fail(self, message: str) -> None:
        for number in list(self._open):
            self._note({"id": number, "event": "error", "message": message})

    def _note(self, event: Event) -> None:
        self._unread.append(event)
        if event["event"] in ENDINGS:
            self._open.pop(event["id"], None)
            self._repeated.discard(event["id"])
            self._cancelled.discard(event["id"])


class _Engine:
    """One process. Threads move its lines, since a pipe that is full or empty would block the host's window."""

    def __init__(self, command: Sequence[str]) -> None:
        self.inbox: queue.Queue[Event | None] = queue.Queue()
        self.outbox: queue.Queue[bytes | None] = queue.Queue()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        # A host's own Python settings would lead the engine to the host's libraries.
        settings = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
        self.process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=settings,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        threading.Thread(target=self._read, args=(self.process.stdout,), daemon=True).start()
        threading.Thread(target=self._write, args=(self.process.stdin,), daemon=True).start()

    def stop(self) -> str:
        """End it, and give its last words."""
        self.outbox.put(None)
        try:
            self.process.wait(3)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        with self._log as log:
            log.seek(0)
            lines = log.read().decode(errors="replace").strip().splitlines()
        return lines[-1] if lines else f"exit status {self.process.returncode}."

    def _read(self, pipe: IO[bytes]) -> None:
        with pipe:
            for line in pipe:
                # The last line of an engine that was killed may be cut off.
                with suppress(ValueError, TypeError):
                    self.inbox.put(dict(json.loads(line)))
        self.inbox.put(None)

    def _write(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:
            for line in iter(self.outbox.get, None):
                pipe.write(line)
                pipe.flush()


def _plain(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else list(value)
