"""Which frames of a sequence in the work folder are up to date. It lies beside them, as they outlast any undo."""

import json
from contextlib import suppress
from pathlib import Path

from .plan import Json, write_json


class Ledger:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.signature = ""
        self.frames: set[int] = set()
        self.doubts: list[Json] = []
        # Without a readable ledger, every frame counts as stale.
        with suppress(OSError, ValueError, KeyError, TypeError):
            stored = json.loads((folder / "made.json").read_bytes())
            present = {path.name for path in folder.iterdir()}
            self.frames = {frame for frame in stored["frames"] if self.path(frame).name in present}
            self.signature, self.doubts = stored["signature"], stored["doubts"]

    def path(self, frame: int) -> Path:
        return self.folder / f"{self.folder.name}.{frame:04d}.exr"

    def made(self, signature: str) -> set[int]:
        return self.frames if signature == self.signature else set()

    def begin(self, signature: str) -> None:
        """Before any file is replaced, so that a crash cannot leave new pixels under the old signature."""
        if signature != self.signature:
            self.signature, self.frames = signature, set()
            self.save()

    def save(self) -> None:
        stored = {"signature": self.signature, "frames": sorted(self.frames), "doubts": self.doubts}
        write_json(stored, self.folder / "made.json")
