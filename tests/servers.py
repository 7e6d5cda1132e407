"""The `dynamo` command as a process of its own."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import pytest

DYNAMO = (sys.executable, "-m", "dynamo_core")


class Served:
    """A dashboard on a free loopback port. Its user's database, and its temporary files, are in `folder`."""

    def __init__(self, folder, *command):
        self.folder, self.command, self.port = Path(folder), command, 0
        self.db, self.temporary, self.log = self.folder / "mine.sqlite", self.folder / "temp", self.folder / "log"
        self.temporary.mkdir()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        assert "Traceback" not in self.log.read_text(), self.log.read_text()

    def start(self):
        """After a `stop`, it comes back on the same port."""
        own = {"DYNAMO_DB": self.db, "TMPDIR": self.temporary, "XDG_DATA_HOME": self.folder / "data"}
        environment = os.environ | {name: str(path) for name, path in own.items()}
        with self.log.open("ab") as log:
            earlier = log.tell()
            command = [*self.command, "--port", str(self.port)]
            self.process = subprocess.Popen(command, cwd=self.folder, env=environment, stdout=log, stderr=log)
        deadline = time.monotonic() + 120
        while self.process.poll() is None and time.monotonic() < deadline:
            if found := re.search(rb"(http://127\.0\.0\.1:(\d+))\S*\s", self.log.read_bytes()[earlier:]):
                self.url, self.port = found[1].decode(), int(found[2])
                return
            time.sleep(0.05)
        self.stop()
        pytest.fail(f"Dynamo did not start:\n{self.log.read_text()}")

    def stop(self):
        self.process.terminate()
        try:
            self.process.wait(30)
        finally:
            self.process.kill()

    def fetch(self, path, body=None):
        with build_opener(ProxyHandler({})).open(Request(self.url + path, body), timeout=60) as response:
            return response.read().decode("utf-8-sig")
