"""Starts a scrapyd on loopback, and deploys the project in the current folder to it."""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

_HOME = Path(".scrapyd")
# One job already uses all cores.
_CONFIGURATION = """\
[scrapyd]
bind_address = 127.0.0.1
http_port = {port}
max_proc = 1
poll_interval = 1
jobstorage = scrapyd.jobstorage.SqliteJobStorage
"""
_PATIENCE = 60


def main(port: int) -> int:
    if _listens(port):
        print(f"Port {port} is in use: choose another with make scrapyd PORT=…", file=sys.stderr)
        return 1
    url, root = f"http://127.0.0.1:{port}/", Path(os.environ.get("SITEMILL_OUTPUT_ROOT") or _HOME / "output").resolve()
    _HOME.mkdir(exist_ok=True)
    (_HOME / "scrapyd.conf").write_text(_CONFIGURATION.format(port=port))
    command = [sys.executable, "-m", "scrapyd", "--pidfile=", "--logfile=scrapyd.log"]
    with subprocess.Popen(command, cwd=_HOME, env=os.environ | {"SITEMILL_OUTPUT_ROOT": str(root)}) as server:
        try:
            deadline = time.monotonic() + _PATIENCE
            while not _listens(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    print(f"scrapyd did not start: see {_HOME / 'scrapyd.log'}", file=sys.stderr)
                    return 1
                time.sleep(0.1)
            if status := deploy(url):
                return status
            print(f"\nscrapyd runs at {url} until Ctrl-C, and writes below {root}. Start a job with:")
            print(f"  curl {url}schedule.json -d project=sitemill -d spider=site -d seeds=URL", flush=True)
            return server.wait()
        except KeyboardInterrupt:
            return 0
        finally:
            server.terminate()


def deploy(url: str) -> int:
    """scrapyd-deploy takes its target only from a configuration file, so it gets one beside the project's own."""
    with TemporaryDirectory() as folder:
        Path(folder, "scrapy.cfg").write_text(f"[deploy:loopback]\nurl = {url}\n")
        environment = os.environ | {"XDG_CONFIG_HOME": folder, "no_proxy": "127.0.0.1"}
        return subprocess.call([Path(sys.executable).with_name("scrapyd-deploy"), "loopback"], env=environment)


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1])))
