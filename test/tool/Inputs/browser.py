"""Drives headless Chromium through its debugging pipe, with real key presses.

    browser.py REPORT.html SHOT.png [light|dark] [HEIGHT]

As a program it takes a screenshot, such as the README's.
"""

import base64
import contextlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --hide-scrollbars --remote-debugging-pipe""".split()
KEY_CODES = {"Tab": 9, "Enter": 13, "End": 35, "ArrowDown": 40}


class Page:
    def __init__(self, process):
        self.process = process
        self.session = {}
        self.sent = 0
        self.unread = b""
        self.events = []
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Network", "Log"):
            self.call(f"{domain}.enable")

    def receive(self):
        while b"\0" not in self.unread:
            more = self.process.stdout.read1()
            assert more, "Chromium ended"
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method, **params):
        self.sent += 1
        request = {"id": self.sent, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while (reply := self.receive()).get("id") != self.sent:
            pass
        assert "result" in reply, reply
        return reply["result"]

    def heard(self, method):
        """The events of that name since the page was opened."""
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, path, scheme="light", height=900, scale=1):
        self.call("Emulation.setDeviceMetricsOverride",
                  width=1360, height=height, deviceScaleFactor=scale, mobile=False)
        self.call("Emulation.setEmulatedMedia",
                  features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.events.clear()
        self.call("Page.navigate", url=Path(path).resolve().as_uri())
        while not self.heard("Page.loadEventFired"):
            self.receive()

    def evaluate(self, expression):
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def each(self, selector, expression="e.textContent"):
        """`expression` for each element `e` that matches."""
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.evaluate(f"{found}.map(e => {expression})")

    def press(self, *keys):
        for key in keys:
            text = {"Enter": "\r"}.get(key, "" if key in KEY_CODES else key)
            for kind in ("keyDown", "keyUp"):
                self.call("Input.dispatchKeyEvent", type=kind, key=key, text=text,
                          windowsVirtualKeyCode=KEY_CODES.get(key, 0))

    def screenshot(self, path):
        Path(path).write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))


@contextlib.contextmanager
def chromium():
    # Chromium reads requests from descriptor 3, and answers on 4.
    launch = ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *FLAGS]
    if os.geteuid() == 0:
        launch.append("--no-sandbox")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        # It ends when its pipe is closed.
        with subprocess.Popen([*launch, f"--user-data-dir={profile}"],
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            yield Page(process)


def take_screenshot(report, shot, scheme="light", height=900):
    with chromium() as page:
        page.open(report, scheme, int(height), scale=2)
        page.screenshot(shot)


if __name__ == "__main__":
    take_screenshot(*sys.argv[1:])
