"""Starting the engine, which has a Python of its own."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from .errors import GizmoError

if TYPE_CHECKING:
    from segengine.cli.client import Client
else:
    # Installing puts it here.
    from .client import Client

_idle: list[Client] = []


def borrow() -> Client:
    """A warm one if there is one. Two nodes that work at once get one each."""
    if _idle:
        return _idle.pop()
    python = os.environ.get("SEGENGINE_PYTHON", "")
    with suppress(OSError):
        python = python or os.fsdecode(Path(__file__).with_name("engine.txt").read_bytes())
    if not Path(python).is_file():
        raise GizmoError(f"The engine is missing: there is no {python or 'record of it'}. Run `python install.py`.")
    client = Client(python)
    client.start()
    return client


def give_back(client: Client) -> None:
    client.cancel()
    _idle.append(client)
