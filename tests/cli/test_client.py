import ast
import json
import os
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from segengine.cli import client
from segengine.cli.client import ENDINGS, Client, EngineError
from tests.api.footage import load
from tests.shot.tiny import Tiny, same, stroke

_STAND_IN = """
import json, os, sys
print(json.dumps({"event": "ready", "protocol": int(sys.argv[1])}), flush=True)
for line in sys.stdin:
    request = json.loads(line)
    if request["op"] in ("die", "cancel"):
        sys.exit("Out of luck.")
    if request["op"] == "echo":
        result = request["args"] | {"settings": [name for name in os.environ if name.startswith("PYTHON")]}
        print("not JSON\\n" + json.dumps({"id": request["id"], "event": "done", "result": result}), flush=True)
"""


def stand_in(protocol=client.PROTOCOL):
    return closing(Client([sys.executable, "-S", "-c", _STAND_IN, str(protocol)]))


def endings(engine):
    events = []
    while engine.busy:
        events += engine.poll(1)
    return [(event["id"], event["event"]) for event in events if event["event"] in ENDINGS]


def test_the_client_needs_only_the_standard_library_of_python_3_9():
    nodes = list(ast.walk(ast.parse(Path(client.__file__).read_text(), feature_version=(3, 9))))
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += ["." * node.level + node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    assert {name.partition(".")[0] for name in names} <= sys.stdlib_module_names - {"tomllib"}
    assert "__future__" in names, "or `int | None` would fail as it is defined"


def test_call_keeps_other_events_for_poll_and_hides_the_hosts_python(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", "the host's")
    with stand_in() as engine:
        other = engine.request("echo")
        assert engine.call("echo", out=Path("a"), frames=range(2)) == {"out": "a", "frames": [0, 1], "settings": []}
        assert endings(engine) == [(other, "done")]


def test_a_request_that_kills_the_engine_twice_is_an_error_with_its_last_words():
    with stand_in() as engine:
        with pytest.raises(EngineError, match="stopped twice: Out of luck"):
            engine.call("die")
        assert engine.call("echo")


def test_what_was_cancelled_or_closed_is_not_repeated():
    with stand_in() as engine:
        first = engine.request("wait")
        engine.cancel()
        assert endings(engine) == [(first, "cancelled")] and engine.pid is None
        second = engine.request("wait")
        engine.close()
        assert endings(engine) == [(second, "cancelled")]


def test_a_missing_engine_and_one_of_another_version_are_errors(tmp_path):
    with pytest.raises(EngineError, match="cannot be started"):
        Client(tmp_path / "python").call("doctor")
    with stand_in(client.PROTOCOL + 1) as engine, pytest.raises(EngineError, match="different versions"):
        engine.call("echo")


def test_the_engine_exits_when_its_input_ends():
    ended = subprocess.run(
        [sys.executable, "-m", "segengine", "serve"], input=b"nonsense\n", capture_output=True, timeout=120, check=True
    )
    assert [json.loads(line)["event"] for line in ended.stdout.splitlines()] == ["ready", "error"]


def test_killing_the_engine_in_a_matte_and_in_a_lock_loses_nothing(tmp_path, monkeypatch):
    monkeypatch.delenv("OCIO", raising=False)
    shot = Tiny(tmp_path, range(1, 7))
    strokes = [stroke("background", 2, (40, 32), hard=False)]
    shot.edit(corrections=strokes)
    right, killed = shot.from_nothing(), {}

    def kill(event):
        if event["id"] not in killed and (event["event"] == "frame" or event.get("step") == "Locking"):
            killed[event["id"]] = engine.pid
            os.kill(engine.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
            assert shot.subject()["corrections"] == strokes

    def is_back():
        return engine.call("unlock", shot_file=shot.file, frames=[99]) and engine.pid not in killed.values()

    with closing(Client(sys.executable)) as engine:
        options = {"cache": shot.cache, "workers": 1}
        report = engine.call("matte", kill, source=shot.file, out=shot.out, first=4, **options)
        assert same(dict(zip(shot.frames, map(load, report["files"]), strict=True)), right) and is_back()
        # With a cold cache there is work left when the step begins.
        engine.call("lock", kill, shot_file=shot.file, frames=shot.frames, **options | {"cache": tmp_path / "cold"})
        assert is_back() and len(killed) == 2
    assert shot.subject()["corrections"] == strokes and len(shot.subject()["locks"]) == 6
    assert same(shot.mattes(), right)
