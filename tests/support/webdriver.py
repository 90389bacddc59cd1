"""Firefox and WebKit over WebDriver. Run as a script, it installs them from Debian and conda-forge."""

import base64
import html
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from pathlib import Path

ENGINES = ("firefox", "webkit")

_PACKAGES = {"firefox-esr": "firefox-esr", "WebKitWebDriver": "webkit2gtk-driver", "Xvfb": "xvfb"}
_GECKODRIVER = Path(sys.prefix, "geckodriver", "bin", "geckodriver")
_ELEMENT = "element-6066-11e4-a52e-4f735466cecf"  # the protocol's key for an element's id
_SCREEN = {"width": 1500, "height": 1200}


class Tab:
    """Shows a page in a frame, since neither browser's window can be as narrow as a phone's."""

    def __init__(self, port, capabilities, folder):
        self._port, self._holder, self._session = port, folder / "holder.html", ""
        self._session = "/" + self._send("", capabilities={"alwaysMatch": capabilities})["sessionId"]
        self._send("/window/rect", **_SCREEN)

    def open(self, target, width=1280, height=900):
        """Open a built page (a path or a URL) and wait until it is live."""
        address = html.escape(target if isinstance(target, str) else target.as_uri())
        frame = f'<iframe src="{address}" width={width} height={height} frameborder=0></iframe>'
        # Centred, because WebKit clips a screenshot of an element as if the window were upside down.
        self._holder.write_text(f'<!doctype html><body style="margin:calc(50vh - {height / 2}px) 0 0">{frame}')
        self._send("/url", url=self._holder.as_uri())
        self._send("/frame", id=0)
        self.evaluate("() => window.explorable?.ready.then(() => document.fonts.ready).then(() => {})")

    def evaluate(self, function, argument=None):
        return self._send("/execute/sync", script=f"return ({function})(arguments[0])", args=[argument])

    def click(self, selector):
        self.evaluate("selector => document.querySelector(selector).scrollIntoView({block: 'center'})", selector)
        self._send(f"/element/{self._find(selector)}/click")

    def type(self, selector, keys):
        self._send(f"/element/{self._find(selector)}/value", text=keys)

    def screenshot(self, path):
        self._send("/frame", id=None)
        Path(path).write_bytes(base64.b64decode(self._send(f"/element/{self._find('iframe')}/screenshot", "GET")))
        self._send("/frame", id=0)

    def close(self):
        self._send("", "DELETE")

    def _find(self, selector):
        return self._send("/element", using="css selector", value=selector)[_ELEMENT]

    def _send(self, command, method="POST", **parameters):
        connection = HTTPConnection("127.0.0.1", self._port, timeout=120)
        body = json.dumps(parameters) if method == "POST" else None
        connection.request(method, f"/session{self._session}{command}", body, {"Content-Type": "application/json"})
        with connection.getresponse() as response:
            value = json.load(response)["value"]
        assert response.status == 200, f"{command}: {value['error']}: {value['message']}"
        return value


@contextmanager
def started(engine):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        environment = {**os.environ, "HOME": str(folder)}
        if engine == "firefox":
            command = [_GECKODRIVER, f"--port={port}", "--websocket-port=0"]
            capabilities = {"moz:firefoxOptions": {"binary": shutil.which("firefox-esr"), "args": ["-headless"]}}
        else:
            screen = ["Xvfb", "-displayfd", "1", "-screen", "0", "{width}x{height}x24".format(**_SCREEN)]
            display = stack.enter_context(_running(screen, stdout=subprocess.PIPE, text=True))
            environment["DISPLAY"] = f":{display.stdout.readline().strip()}"
            command = ["WebKitWebDriver", f"--port={port}"]
            browser = next(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser"))
            capabilities = {"webkitgtk:browserOptions": {"binary": str(browser), "args": ["--automation"]}}
        driver = stack.enter_context(_running(command, stdout=subprocess.DEVNULL, env=environment))
        _wait_for(driver, port)
        tab = Tab(port, capabilities, folder)
        stack.callback(tab.close)
        yield tab


@contextmanager
def _running(command, **options):
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def _wait_for(driver, port):
    while driver.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.05)
    raise RuntimeError(f"{driver.args[0]} ended with code {driver.returncode}")


def install():
    if missing := [package for program, package in _PACKAGES.items() if not shutil.which(program)]:
        apt = ["apt-get", "-qq"] if os.geteuid() == 0 else ["sudo", "apt-get", "-qq"]
        subprocess.run([*apt, "update"], check=True)
        subprocess.run([*apt, "install", "--yes", "--no-install-recommends", *missing], check=True)
    if not _GECKODRIVER.exists():
        create = ["micromamba", "create", "--quiet", "--yes", "--prefix", _GECKODRIVER.parents[1]]
        subprocess.run([*create, "--channel", "conda-forge", "geckodriver"], check=True)


if __name__ == "__main__":
    install()
