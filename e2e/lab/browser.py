"""Headless Chromium, driven over WebDriver as a person would use it."""

import base64
import json
import os
from pathlib import Path
from typing import Any

from lab.process import Process, Service, find_program, free_address
from lab.web import fetch

ENTER, TAB, END = "\ue007", "\ue004", "\ue010"

_FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--lang=en-US",
)


def absence() -> str:
    """Why no browser can be started; empty if one can."""
    for program in ("chromium", "chromedriver"):
        try:
            find_program(program)
        except FileNotFoundError:
            return f"{program} is not on PATH; on Debian, `scripts/install-packages.sh browser` installs it"
    return ""


class Browser(Service):
    """Elements are named by CSS selectors."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder
        self.downloads = folder / "downloads"

    def _start(self) -> None:
        # Started here and not by the driver, Chromium too dies with the tests.
        debugger, driver = free_address(), free_address()
        flags = [*_FLAGS, f"--user-data-dir={self.folder}/profile", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
        port = f"--remote-debugging-port={debugger.rpartition(':')[2]}"
        self._spawn(["chromium", *flags, port, "about:blank"], f"http://{debugger}/json/version")
        self._spawn(["chromedriver", f"--port={driver.rpartition(':')[2]}"], f"http://{driver}/status")
        self._url = f"http://{driver}/session"
        wishes = {"goog:chromeOptions": {"debuggerAddress": debugger}, "goog:loggingPrefs": {"browser": "SEVERE"}}
        self._url += "/" + self._post("", capabilities={"alwaysMatch": wishes})["sessionId"]
        self.devtools("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(self.downloads))

    def _spawn(self, arguments: list[str], probe_url: str) -> None:
        process = Process(arguments, self.folder / f"{arguments[0]}.log", {"HOME": str(self.folder)})
        self.callback(process.stop)
        process.wait_until("to listen", lambda: fetch(probe_url).ok)

    def _post(self, path: str, **body: Any) -> Any:
        return fetch(self._url + path, "POST", json.dumps(body).encode()).json()["value"]

    def _element(self, selector: str) -> str:
        (reference,) = self._post("/element", using="css selector", value=selector).values()
        return f"/element/{reference}"

    def devtools(self, command: str, **parameters: Any) -> Any:
        return self._post("/goog/cdp/execute", cmd=command, params=parameters)

    def open(self, url: str) -> None:
        self._post("/url", url=url)

    def back(self) -> None:
        self._post("/back")

    def run(self, script: str, *arguments: Any) -> Any:
        """Runs the body of a function, and waits for a promise that it returns."""
        return self._post("/execute/sync", script=script, args=arguments)

    def click(self, selector: str) -> None:
        self._post(f"{self._element(selector)}/click")

    def tap(self, selector: str) -> None:
        """Touches the middle of the element with a finger."""
        self.run("document.querySelector(arguments[0]).scrollIntoView({block: 'center'})", selector)
        origin = self._post("/element", using="css selector", value=selector)
        steps = [{"type": "pointerMove", "origin": origin, "x": 0, "y": 0}]
        steps += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        finger = {"type": "pointer", "id": "finger", "parameters": {"pointerType": "touch"}, "actions": steps}
        self._post("/actions", actions=[finger])

    def press(self, keys: str) -> None:
        """Types into whatever has the focus."""
        steps = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self._post("/actions", actions=[{"type": "key", "id": "keyboard", "actions": steps}])

    def type(self, selector: str, keys: str) -> None:
        self._post(f"{self._element(selector)}/value", text=keys)

    def paste(self, selector: str, text: str) -> None:
        self.run("document.querySelector(arguments[0]).focus()", selector)
        self.devtools("Input.insertText", text=text)

    def choose(self, selector: str, text: str) -> None:
        """Picks the option of a select that reads `text`."""
        self.click(f"{selector} option:nth-child({self.texts(f'{selector} option').index(text) + 1})")

    def texts(self, selector: str) -> list[str]:
        """What a reader sees in each match."""
        return list(self.run("return [...document.querySelectorAll(arguments[0])].map(e => e.innerText)", selector))

    def errors(self) -> list[str]:
        """The console's since the last call: exceptions, refused requests and breaches of the security policy."""
        return [entry["message"] for entry in self._post("/se/log", type="browser")]

    def resize(self, width: int, height: int) -> None:
        self.devtools(
            "Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False
        )

    def screenshot(self, file: Path) -> None:
        file.write_bytes(base64.b64decode(self.devtools("Page.captureScreenshot")["data"]))
