"""A child process whose output is read without ever waiting for it."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Generator, Sequence
from pathlib import Path

from .errors import ArtistError


def run(command: Sequence[str], failure: str, on_line: Callable[[str], None]) -> Generator[None, None, None]:
    """Yields until it has ended. Closing the generator stops it."""
    lines: list[str] = []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        log = Path(folder) / "log"
        with log.open("wb") as writing, log.open("rb") as reading:
            hidden = getattr(subprocess, "CREATE_NO_WINDOW", 0)
            process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=writing,
                stderr=writing,
                creationflags=hidden,
                start_new_session=True,
            )
            try:
                unfinished, status = b"", None
                while status is None:
                    yield
                    status = process.poll()
                    *whole, unfinished = (unfinished + reading.read()).split(b"\n")
                    for line in filter(None, (line.decode(errors="replace").strip() for line in whole)):
                        lines.append(line)
                        on_line(line)
            finally:
                if process.poll() is None:
                    _stop_with_children(process.pid)
                process.wait()
    if status:
        print("\n".join(lines))
        causes = [line for line in lines if "error" in line.lower()] or lines or [f"Exit status {status}."]
        raise ArtistError(f"{failure} {causes[-1]}")


def _stop_with_children(pid: int) -> None:
    """The installer's pip would go on downloading."""
    if sys.platform == "win32":
        subprocess.call(["taskkill", "/T", "/F", "/PID", str(pid)], creationflags=subprocess.CREATE_NO_WINDOW)
    else:
        os.killpg(pid, signal.SIGKILL)
