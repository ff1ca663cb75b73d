"""A stock Firefox, driven over Marionette. Playwright needs a build of its own."""

import json
import os
import shutil
import socket
import subprocess
from contextlib import contextmanager

import pytest

from tests.support.runs import wait_for

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
# In CI, the test runs and fails instead.
needs_firefox = pytest.mark.skipif(
    not FIREFOX and not os.environ.get("CI"), reason="Install Firefox: make firefox"
)
# It looks up no name, and has no reason to.
_PREFERENCES = {
    "marionette.port": 0,
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.update.disabledForTesting": True,
    "app.update.auto": False,
    "app.normandy.enabled": False,
    "extensions.update.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "browser.region.update.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "toolkit.telemetry.enabled": False,
    "dom.push.connection.enabled": False,
}


class FirefoxError(Exception):
    pass


class Firefox:
    def __init__(self, stream):
        self._stream = stream
        self._receive()  # its greeting
        self.send("NewSession", capabilities={})

    def send(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%b" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        if error:
            raise FirefoxError(error["error"], error["message"])
        return result.get("value")

    def visible(self, selector, text=""):
        """Waits for a displayed element with this text, and returns its id."""

        def find():
            try:
                (element,) = self.send("FindElement", using="css selector", value=selector).values()
                is_shown = self.send("IsElementDisplayed", id=element)
                return is_shown and text in self.send("GetElementText", id=element) and element
            except FirefoxError:  # it is not there yet, or its page is being left
                return None

        return wait_for(find)

    def click(self, selector, text=""):
        self.send("ElementClick", id=self.visible(selector, text))

    def _receive(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))


@contextmanager
def started_firefox(profile):
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in _PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    command = [FIREFOX, "--headless", "--marionette", "--no-remote", "--profile", profile]
    env = os.environ | {"HOME": str(profile), "MOZ_CRASHREPORTER_DISABLE": "1"}
    with subprocess.Popen([*command, "about:blank"], env=env) as process:
        try:
            port = profile / "MarionetteActivePort"
            wait_for(lambda: port.exists() and port.read_text(), timeout=120)
            address = ("127.0.0.1", int(port.read_text()))
            with socket.create_connection(address, 120) as wire, wire.makefile("rwb") as stream:
                yield Firefox(stream)
        finally:
            process.terminate()
