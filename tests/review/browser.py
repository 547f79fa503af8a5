"""Headless Chromium, driven through its DevTools pipe: real keys and a real mouse, with no socket and no library."""

import base64
import itertools
import json
import os
import select
import shutil
import signal
import subprocess
from contextlib import suppress

import cv2
import numpy as np

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
_FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync
    --disable-component-update --disable-dev-shm-usage --remote-debugging-pipe --force-color-profile=srgb"""
_PATIENCE = 120


class Browser:
    def __init__(self, profile):
        flags = [*_FLAGS.split(), f"--user-data-dir={profile}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
        # Chromium reads descriptor 3 and writes 4.
        self._process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", CHROMIUM, *flags, "about:blank"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        self._numbers, self._unread, self._tab, self.events = itertools.count(1), b"", {}, []

    def start(self):
        target = self.send("Target.createTarget", url="about:blank")
        self._tab = self.send("Target.attachToTarget", flatten=True, **target)
        for domain in ("Runtime", "Log", "Page"):
            self.send(f"{domain}.enable")
        self.resize(1280, 800)

    def close(self):
        with self._process, suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)

    def send(self, method, **params):
        number = next(self._numbers)
        self._process.stdin.write(json.dumps({"id": number, "method": method, "params": params} | self._tab).encode())
        self._process.stdin.write(b"\0")
        self._process.stdin.flush()
        while (message := self._next()).get("id") != number:
            self.events.append(message)
        assert "error" not in message, message
        return message["result"]

    @property
    def complaints(self):
        """Exceptions, and whatever the page tried to load or run against its policy."""
        logged = [event["params"]["entry"] for event in self.events if event["method"] == "Log.entryAdded"]
        thrown = [event["params"] for event in self.events if event["method"] == "Runtime.exceptionThrown"]
        return thrown + [entry for entry in logged if entry["level"] == "error"]

    def resize(self, width, height):
        self.send("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def open(self, path):
        self.events.clear()
        self.send("Page.navigate", url=path.as_uri())
        while not any(event["method"] == "Page.loadEventFired" for event in self.events):
            self.events.append(self._next())

    def value(self, expression):
        answer = self.send("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def wait(self, condition):
        self.value(f"new Promise(done => {{ const ask = () => ({condition}) ? done() : setTimeout(ask, 5); ask(); }})")

    def press(self, key, shift=False):
        for kind in ("keyDown", "keyUp"):
            self.send("Input.dispatchKeyEvent", type=kind, key=key, modifiers=8 * shift)

    def drag(self, selector, *shares):
        """Press, move and release, at these shares of the element's width. One is a click."""
        box = self.value(f"document.querySelector({json.dumps(selector)}).getBoundingClientRect().toJSON()")
        moves = [("mouseMoved", share) for share in shares[1:]]
        for kind, share in [("mousePressed", shares[0]), *moves, ("mouseReleased", shares[-1])]:
            x, y = box["x"] + share * box["width"], box["y"] + box["height"] / 2
            self.send("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def screenshot(self):
        """RGB."""
        data = base64.b64decode(self.send("Page.captureScreenshot")["data"])
        return cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR)[..., ::-1]

    def _next(self):
        while b"\0" not in self._unread:
            assert select.select([self._process.stdout], [], [], _PATIENCE)[0], "Chromium does not answer"
            chunk = os.read(self._process.stdout.fileno(), 2**20)
            assert chunk, "Chromium has stopped"
            self._unread += chunk
        message, _, self._unread = self._unread.partition(b"\0")
        return json.loads(message)
