"""Headless Chromium, driven over the W3C WebDriver protocol."""
import json
import os
import shutil
import urllib.error
import urllib.request

import harness

BACKSPACE, TAB, ENTER, RIGHT, DOWN = "\ue003", "\ue004", "\ue007", "\ue014", "\ue015"
_ELEMENT = "element-6066-11e4-a52e-4f735466cecf"
_FLAGS = ["--headless", "--disable-gpu", "--disable-dev-shm-usage", "--disable-background-networking",
          "--disable-component-update", "--disable-sync", "--disable-quic", "--no-first-run",
          "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--window-size=1360,1000"]


class DriverError(AssertionError):
    pass


class Browser:
    def __init__(self, test):
        driver = test.spawn("chromedriver", "--port=0", env={"TMPDIR": str(test.new_folder("browser"))})
        self._url = "http://127.0.0.1:" + driver.wait_for_output(r"successfully on port (\d+)\.")[1]
        # Chromium has no sandbox for root.
        options = {"binary": shutil.which("chromium"), "args": _FLAGS + ["--no-sandbox"] * (os.geteuid() == 0)}
        self.downloads = test.new_folder("downloads")
        options["prefs"] = {"download.default_directory": str(self.downloads)}
        wanted = {"goog:chromeOptions": options, "goog:loggingPrefs": {"browser": "SEVERE"}}
        self._url += "/session/" + self.command("/session", {"capabilities": {"alwaysMatch": wanted}})["sessionId"]
        test.addCleanup(self.command, "", method="DELETE")

    def command(self, path, body=None, method=None):
        request = urllib.request.Request(self._url + path, None if body is None else json.dumps(body).encode(),
                                         method=method)
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with opener.open(request, timeout=harness.PATIENCE_SECONDS) as reply:
                return json.load(reply)["value"]
        except urllib.error.HTTPError as failure:
            raise DriverError(json.load(failure)["value"]["message"]) from None

    def open(self, url):
        self.command("/url", {"url": url})

    def back(self):
        self.command("/back", {})

    def resize(self, width, height):
        """The window itself cannot be as narrow as a phone."""
        self.command("/goog/cdp/execute", {"cmd": "Emulation.setDeviceMetricsOverride", "params": {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}})

    def wait_until(self, expression):
        return harness.wait_for(lambda: self.evaluate(expression), expression)

    def texts(self, selector):
        return self.evaluate("[...document.querySelectorAll(arguments[0])].map((each) => each.textContent)", selector)

    def downloaded(self, name):
        """The bytes of a download, once it is whole."""
        harness.wait_for(lambda: [each.name for each in self.downloads.iterdir()] == [name], f"the download {name}")
        content = (self.downloads / name).read_bytes()
        (self.downloads / name).unlink()
        return content

    def evaluate(self, expression, *arguments):
        return self.command("/execute/sync", {"script": f"return {expression}", "args": arguments})

    def find(self, selector, text=""):
        """Waits for a visible element that holds the text."""
        search = ("[...document.querySelectorAll(arguments[0])]"
                  ".find((each) => each.checkVisibility() && each.textContent.includes(arguments[1]))")
        try:
            found = harness.wait_for(lambda: self.evaluate(search, selector, text), f"{selector} with {text!r}")
        except AssertionError as failure:
            raise AssertionError(f"{failure}, on:\n{self.evaluate('document.body.innerText')}") from None
        return found[_ELEMENT]

    def click(self, selector, text=""):
        self.command(f"/element/{self.find(selector, text)}/click", {})

    def choose(self, option):
        """In whichever `select` has it."""
        search = "[...document.querySelectorAll('option')].find((each) => each.text === arguments[0])"
        found = harness.wait_for(lambda: self.evaluate(search, option), f"the option {option!r}")
        self.command(f"/element/{found[_ELEMENT]}/click", {})

    def press(self, keys):
        """Types into whatever has the focus."""
        strokes = [{"type": motion, "value": key} for key in keys for motion in ("keyDown", "keyUp")]
        self.command("/actions", {"actions": [{"type": "key", "id": "keyboard", "actions": strokes}]})

    def tab_to(self, selector, text=""):
        """Moves the focus there as someone without a mouse would."""
        wanted = {_ELEMENT: self.find(selector, text)}
        for _ in range(40):
            if self.evaluate("document.activeElement === arguments[0]", wanted):
                return
            self.press(TAB)
        raise AssertionError(f"Tab does not reach {selector} with {text!r}")

    def errors(self):
        """Since the last call: exceptions, failed requests, and whatever the Content Security Policy blocked."""
        return [entry["message"] for entry in self.command("/se/log", {"type": "browser"})]
