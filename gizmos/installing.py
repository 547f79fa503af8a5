"""Put the gizmos in Natron's user folder, and take them out again. install.py calls this."""

from __future__ import annotations

import os
import shutil
from contextlib import suppress
from pathlib import Path

_SOURCE = Path(__file__).resolve().parent
_PACKAGE = "segengine_natron"
_RECEIPT = "installed.txt"
"""Lists what was put in the folder, so that nothing else is ever removed from it."""


def install(engine_python: Path) -> list[str]:
    """Natron runs the initGui.py of every folder below its own, so the user's init files need no line of ours."""
    folder = _folder()
    if not folder.parent.is_dir() and not _natron_is_here():
        return ["Natron was not found. For its gizmos, start Natron once and run this again."]
    sources = [*_SOURCE.glob("Seg*.py"), _SOURCE / "initGui.py", *_SOURCE.glob(f"{_PACKAGE}/*.py")]
    files = {path.relative_to(_SOURCE).as_posix(): path.read_bytes() for path in sources}
    files[f"{_PACKAGE}/client.py"] = (_SOURCE.parent / "segengine" / "cli" / "client.py").read_bytes()
    files[f"{_PACKAGE}/engine.txt"] = os.fsencode(engine_python)
    ours = _installed(folder)
    for name in files:
        if name not in ours and (folder / name).exists():
            return [f"The Natron gizmos were not installed: {folder / name} is in the way. Move it and run this again."]
    _remove(folder)
    (folder / _PACKAGE).mkdir(parents=True, exist_ok=True)
    (folder / _RECEIPT).write_text("\n".join(sorted(files)), encoding="utf-8")
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return [f"Installed the Natron gizmos in {folder}. Restart Natron, and look in its Segengine menu."]


def uninstall() -> list[str]:
    folder = _folder()
    if not _installed(folder):
        return []
    _remove(folder)
    return [f"Removed the Natron gizmos from {folder}"]


def _folder() -> Path:
    return Path.home() / ".Natron" / "segengine"


def _natron_is_here() -> bool:
    places = [(Path("/Applications"), "Natron*.app"), (Path("/opt"), "Natron*"), (Path.home(), "Natron*/Natron")]
    if "PROGRAMFILES" in os.environ:
        places += [(Path(os.environ["PROGRAMFILES"]), pattern) for pattern in ("Natron*", "INRIA/Natron*")]
    commands = "Natron", "NatronRenderer", os.environ.get("NATRON_RENDERER")
    return any(shutil.which(name) for name in commands if name) or any(any(top.glob(name)) for top, name in places)


def _installed(folder: Path) -> list[str]:
    receipt = folder / _RECEIPT
    return receipt.read_text(encoding="utf-8").splitlines() if receipt.is_file() else []


def _remove(folder: Path) -> None:
    for path in [folder / name for name in _installed(folder)]:
        for one in (path, *path.parent.glob(f"__pycache__/{path.stem}.*.pyc")):
            one.unlink(missing_ok=True)
    (folder / _RECEIPT).unlink(missing_ok=True)
    for emptied in (folder / _PACKAGE / "__pycache__", folder / _PACKAGE, folder / "__pycache__", folder):
        with suppress(OSError):
            emptied.rmdir()
