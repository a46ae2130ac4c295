"""Starts ``scrapy`` as a fork of a process that has its modules imported, which would be most of a short crawl."""

import multiprocessing
import os
import runpy
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(["tests.preloaded"])


def _run(args, env, folder, pipes):
    for number, pipe in enumerate(pipes):
        os.dup2(pipe.fileno(), number)
        pipe.close()
    sys.stdin, sys.stdout = os.fdopen(0, encoding="utf-8"), os.fdopen(1, "w", encoding="utf-8", closefd=False)
    os.environ.clear()
    os.environ.update(env)
    os.chdir(folder)
    sys.path.insert(0, str(folder))
    sys.argv = ["scrapy", *args]
    runpy.run_module("scrapy", run_name="__main__")


class Forked:
    """What the tests use of ``subprocess.Popen``, with text pipes for all three streams."""

    def __init__(self, args, env, folder):
        (its_in, stdin), (stdout, its_out), (stderr, its_err) = (_context.Pipe(duplex=False) for _ in range(3))
        self._process = _context.Process(target=_run, args=(args, env, folder, (its_in, its_out, its_err)))
        self._process.start()
        self.pid = self._process.pid
        self.stdin, self.stdout, self.stderr = (
            os.fdopen(os.dup(pipe.fileno()), mode, encoding="utf-8")
            for pipe, mode in zip((stdin, stdout, stderr), "wrr", strict=True)
        )
        for pipe in its_in, its_out, its_err, stdin, stdout, stderr:
            pipe.close()

    @property
    def returncode(self):
        return self._process.exitcode

    def poll(self):
        return self.returncode

    def wait(self, timeout=180):
        self._process.join(timeout)
        if self.returncode is None:
            self.kill()
            raise TimeoutError
        return self.returncode

    def send_signal(self, number):
        if self.returncode is None:
            os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    def communicate(self, input=None, timeout=180):
        with ThreadPoolExecutor() as threads:
            streams = [threads.submit(stream.read) for stream in (self.stdout, self.stderr)]
            with self.stdin:
                self.stdin.write(input or "")
            self.wait(timeout)
        return [stream.result() for stream in streams]

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for stream in self.stdin, self.stdout, self.stderr:
            stream.close()
        self.wait()
