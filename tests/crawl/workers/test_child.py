import os
import pickle
import socket
import subprocess
import sys

from crawler.crawl.workers.child import LENGTH


def test_a_worker_ends_quietly_if_its_reply_is_never_read():
    ours, theirs = socket.socketpair()
    with ours, theirs:
        code = f"from crawler.crawl.workers.child import serve; serve({theirs.fileno()}, {os.getpid()})"
        worker = subprocess.Popen([sys.executable, "-c", code], pass_fds=[theirs.fileno()], stderr=subprocess.PIPE)
        request = pickle.dumps((len, ("rye",)))
        ours.sendall(LENGTH.pack(len(request)) + request)
        assert ours.recv(1, socket.MSG_PEEK)
    assert (worker.communicate(timeout=60)[1], worker.returncode) == (b"", 0)
