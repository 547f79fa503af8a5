import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from gizmos import installing

_INSIDE = Path(__file__).with_name("inside.py")
_SECONDS = 900


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A new user's."""
    folder = tmp_path / "home"
    folder.mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    for name in ("OCIO", "SEGENGINE_PYTHON", "NATRON_PLUGIN_PATH", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture
def natron(home, tmp_path):
    """Run a script in the real NatronRenderer, with the gizmos installed, after inside.py. Gives what it `tell`s."""
    renderer = os.environ.get("NATRON_RENDERER")
    if not renderer:
        pytest.skip("NATRON_RENDERER does not name the NatronRenderer of a Natron 2.5")
    installing.install(Path(sys.executable))

    def run(script, project=None, **given):
        file, told = tmp_path / "script.py", tmp_path / "told.json"
        told.unlink(missing_ok=True)
        given = json.dumps({"folder": tmp_path, **given}, default=str)
        body = f"{_INSIDE.read_text()}\nglobals().update(json.loads({given!r}))\n{textwrap.dedent(script)}"
        # Natron would go on to render every Write node, and exits with 0 after an exception.
        file.write_text(
            "import json, os, sys, traceback\n"
            "try:\n"
            f"    scope = {{'app': app1, 'told': {{}}}}\n"
            f"    exec({body!r}, scope)\n"
            f"    with open({str(told)!r}, 'w') as file: json.dump(scope['told'], file)\n"
            "except BaseException:\n"
            "    traceback.print_exc(file=sys.__stderr__)\n"
            "os._exit(0)\n"
        )
        words = ["--onload", file, project] if project else [file]
        done = subprocess.run([renderer, *words], capture_output=True, text=True, timeout=_SECONDS, check=False)
        lines = (
            done.stdout.partition("Loading PyPlugs...")[2] + done.stderr.rpartition('Loading "Seg')[2]
        ).splitlines()
        print("\n".join(line for line in lines if "==>" not in line))
        assert told.exists(), f"The script failed, and Natron's exit status was {done.returncode}."
        return json.loads(told.read_text())

    return run
