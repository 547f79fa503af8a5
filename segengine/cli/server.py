"""`segengine serve`: a warm engine that speaks JSON lines on standard input and output. See docs/protocol.md."""

import importlib.metadata
import inspect
import json
import os
import queue
import sys
import threading
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, Literal

from pydantic import BaseModel, ConfigDict, StrictInt, TypeAdapter, ValidationError, validate_call

import segengine
from segengine.cli.client import PROTOCOL
from segengine.errors import SegengineError

OPERATIONS = {
    "matte": "matte",
    "classify": "classify_shot",
    "threshold": "threshold",
    "alpha": "alpha",
    "lock": "lock",
    "unlock": "unlock",
    "doctor": "doctor",
}
"""The API function behind each."""

_LONGEST_LINE = 64 * 2**20
_GRACE_SECONDS = 2
_ANYTHING: TypeAdapter[Any] = TypeAdapter(Any)


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid")

    id: StrictInt
    op: Literal[(*OPERATIONS, "cancel")]  # type: ignore[valid-type]
    args: dict[str, Any] = {}


class _CancelledError(Exception):
    pass


class Server:
    """Requests run one at a time, in order, on a thread of their own, so that a `cancel` is heard meanwhile."""

    def __init__(self, answers: BinaryIO) -> None:
        self._answers, self._writing = answers, threading.Lock()
        self._waiting: queue.Queue[tuple[_Request, threading.Event] | None] = queue.Queue()
        self._cancels: dict[int, threading.Event] = {}

    def run(self, requests: BinaryIO) -> None:
        """Until the input ends, which it does when the host exits or dies."""
        self._say(event="ready", protocol=PROTOCOL, version=importlib.metadata.version("segengine"))
        worker = threading.Thread(target=self._work, daemon=True)
        worker.start()
        while line := requests.readline(_LONGEST_LINE):
            if line.strip():
                self._hear(line)
        for cancel in list(self._cancels.values()):
            cancel.set()
        self._waiting.put(None)
        worker.join(_GRACE_SECONDS)

    def _hear(self, line: bytes) -> None:
        try:
            request = _Request.model_validate_json(line)
        except ValidationError as error:
            number = None
            with suppress(ValueError, TypeError, KeyError, OverflowError, RecursionError):
                number = int(json.loads(line)["id"])
            self._say(id=number, event="error", message=f"Not a request: {_described(error)}")
            return
        if request.op == "cancel":
            self._cancels.get(request.id, threading.Event()).set()
        else:
            self._waiting.put((request, self._cancels.setdefault(request.id, threading.Event())))

    def _work(self) -> None:
        # While the artist is still drawing.
        with suppress(Exception):
            _function("matte")
        for request, cancel in iter(self._waiting.get, None):
            try:
                last = {"event": "done", "result": self._answer(request, cancel)}
            except _CancelledError:
                last = {"event": "cancelled"}
            except SegengineError as error:
                last = {"event": "error", "message": str(error)}
            except ValidationError as error:
                last = {"event": "error", "message": f"{request.op}: {_described(error)}"}
            except Exception as error:
                traceback.print_exc()
                last = {"event": "error", "message": f"The engine failed: {error!r}. Run `segengine doctor`."}
            self._cancels.pop(request.id, None)
            self._say(id=request.id, **last)

    def _answer(self, request: _Request, cancel: threading.Event) -> Any:
        told: tuple[object, ...] = ()

        def progress(step: str, done: int, total: int) -> None:
            nonlocal told
            if cancel.is_set():
                raise _CancelledError
            if told != (step, done, total):
                told = step, done, total
                self._say(id=request.id, event="progress", step=step, done=done, total=total)

        def finished(frame: int, written: Sequence[Path]) -> None:
            self._say(id=request.id, event="frame", frame=frame, written=written)

        if cancel.is_set():
            raise _CancelledError
        function = _function(request.op)
        callbacks = {"progress": progress, "finished": finished}
        taken = {name: one for name, one in callbacks.items() if name in inspect.signature(function).parameters}
        return function(**request.args | taken)

    def _say(self, **message: Any) -> None:
        line = json.dumps(_ANYTHING.dump_python(message, mode="json")).encode() + b"\n"
        # A host that has gone has also closed the input, which ends the engine.
        with self._writing, suppress(OSError):
            self._answers.write(line)
            self._answers.flush()


def serve() -> None:
    # Whatever a library prints must not end up among the answers.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    Server(answers).run(sys.stdin.buffer)
    # A kernel that is being compiled cannot be interrupted, and every file is whole or absent at any moment.
    os._exit(0)


@cache
def _function(op: str) -> Callable[..., Any]:
    return validate_call(config=ConfigDict(extra="forbid"))(getattr(segengine, OPERATIONS[op]))


def _described(error: ValidationError) -> str:
    deepest = max(error.errors(), key=lambda one: len(one["loc"]))
    return f"{'.'.join(map(str, deepest['loc']))}: {deepest['msg']}.".removeprefix(": ")
