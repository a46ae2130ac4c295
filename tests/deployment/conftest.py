import base64
import json
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

import psutil
import pytest

from tests.conftest import ROOT, Scrapy

BIN = Path(sys.executable).parent


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def copy_project(to):
    """Building writes into the tree, so it is done in a copy."""
    for name in ("crawler", "pipelines_config", "demo"):
        shutil.copytree(ROOT / name, to / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "setup.py", "scrapy.cfg", "requirements.txt", "README.md", "LICENSE", "NOTICE"):
        shutil.copy(ROOT / name, to)
    return to


def foreign_environment(folder):
    """The environment of a machine that has Sitemill's dependencies, but knows nothing of the checkout."""
    hidden = ("SCRAPY_SETTINGS_MODULE", "PYTHONPATH")
    return {name: value for name, value in Scrapy(folder).env.items() if name not in hidden}


def bare_python(folder, seeded=False):
    """Make a virtual environment that sees this one's packages, less the editable Sitemill.

    If it is ``seeded``, it keeps the pip and the setuptools that Python puts into a new one.
    """
    subprocess.run([sys.executable, "-m", "venv", *([] if seeded else ["--without-pip"]), folder], check=True)
    (packages,) = folder.glob("lib/*/site-packages")
    own = {entry.name.partition("-")[0] for entry in packages.iterdir()} | {"__pycache__"}
    for entry in Path(pytest.__file__).parents[1].iterdir():
        if "sitemill" not in entry.name and entry.name.partition("-")[0] not in own:
            (packages / entry.name).symlink_to(entry)
    python = folder / "bin" / "python"
    assert subprocess.run([python, "-c", "import crawler"], cwd=folder, env={}, capture_output=True).returncode
    return python


class Client:
    def __init__(self, port, password=None):
        self.port, self.url, self.password = port, f"http://127.0.0.1:{port}/", password

    def call(self, service, *settings, **fields):
        form = urlencode([("project", "sitemill"), *fields.items(), *(("setting", s) for s in settings)])
        url = f"{self.url}{service}.json"
        request = Request(url, form.encode()) if fields else Request(f"{url}?{form}")
        if self.password:
            request.add_header(
                "Authorization", f"Basic {base64.b64encode(f'miller:{self.password}'.encode()).decode()}"
            )
        with build_opener(ProxyHandler({})).open(request) as response:
            answer = json.load(response)
        assert answer["status"] == "ok", answer
        return answer

    def idle(self):
        time.sleep(0.1)
        # A job is in neither list for a moment as it starts.
        return not any(self.call("listjobs")[state] for state in ("pending", "running", "pending", "running"))


class Scrapyd(Client):
    def __init__(self, python, folder, egg=None, password=None):
        super().__init__(free_port(), password)
        self.folder, self.python, self.egg = folder, python, egg
        self.root = folder / "corpora"
        folder.mkdir()
        login = f"username = miller\npassword = {password}\n" if password else ""
        (folder / "scrapyd.conf").write_text(
            f"[scrapyd]\nhttp_port = {self.port}\npoll_interval = 0.1\nmax_proc = 2\n{login}"
        )
        self.start()

    def start(self):
        env = foreign_environment(self.folder) | {"SITEMILL_OUTPUT_ROOT": str(self.root)}
        command = [self.python, "-m", "scrapyd", "--pidfile=", "--logfile=scrapyd.log"]
        self.process = subprocess.Popen(command, cwd=self.folder, env=env)

    def ready(self):
        for _ in range(600):
            try:
                return self.call("daemonstatus")
            except OSError:
                assert self.process.poll() is None
                time.sleep(0.1)
        raise TimeoutError

    def deploy(self, project):
        self.ready()
        login = f"username = miller\npassword = {self.password}\n" if self.password else ""
        with (project / "scrapy.cfg").open("a") as file:
            file.write(f"\n[deploy:{self.port}]\nurl = {self.url}\n{login}")
        command = [self.python, BIN / "scrapyd-deploy", str(self.port), *(["--egg", self.egg] if self.egg else [])]
        done = subprocess.run(command, cwd=project, env=foreign_environment(project), capture_output=True, text=True)
        assert '"spiders": 3' in done.stdout, done.stdout + done.stderr

    def stop(self):
        if self.process.poll() is None:
            for child in psutil.Process(self.process.pid).children(recursive=True):
                child.kill()
            self.process.kill()
        self.process.wait()


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    """Two scrapyd servers that have Sitemill only as the egg that scrapyd-deploy sent. The second has a password."""
    folder = tmp_path_factory.mktemp("scrapyd")
    project, python, egg = copy_project(folder / "project"), bare_python(folder / "venv"), folder / "sitemill.egg"
    started = [Scrapyd(python, folder / "north", egg), Scrapyd(python, folder / "south", egg, password="sesame")]
    try:
        build = [BIN / "scrapyd-deploy", "--build-egg", egg]
        subprocess.run(build, cwd=project, env=foreign_environment(project), check=True, capture_output=True)
        for server in started:
            server.deploy(project)
        yield started
    finally:
        for server in started:
            server.stop()
