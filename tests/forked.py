"""Real Python processes that start at once: each is forked from one that has done the imports.

Importing takes longer than most commands do. A test of start-up itself, or of memory, needs
`subprocess` instead.
"""

import atexit
import gc
import json
import os
import runpy
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from importlib import import_module
from select import select

PRELOADED = [
    "avmledger.api",
    "avmledger.cli.audit",
    "avmledger.cli.choosing",
    "avmledger.cli.live",
    "avmledger.cli.query",
    "avmledger.cli.terminal",
    "avmledger.report.write",
    "numpy.ma",
    "numpy.random",
    "scipy.stats",
    "sklearn.ensemble",
    "sklearn.linear_model",
]


class Process:
    """As `Popen([python, *words], text=True)` with three pipes. `words` start with -m or -c."""

    def __init__(self, words, cwd, env=None):
        pipes = [os.pipe() for _ in range(4)]
        theirs = [pipes[0][0], *(pipe[1] for pipe in pipes[1:])]
        request = {"words": [*map(str, words)], "cwd": str(cwd), "env": dict(env or os.environ)}
        socket.send_fds(_server(), [json.dumps(request).encode()], theirs)
        for descriptor in theirs:
            os.close(descriptor)
        self.stdin = os.fdopen(pipes[0][1], "w")
        self.stdout, self.stderr = os.fdopen(pipes[1][0]), os.fdopen(pipes[2][0])
        self._reports = os.fdopen(pipes[3][0], "rb", 0)
        self.pid, self.returncode = int(self._reports.readline()), None

    def send_signal(self, number):
        # Once its status can be read, the pid may be another's.
        if self.returncode is None and not select([self._reports], [], [], 0)[0]:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    def communicate(self, input="", timeout=None):
        with ThreadPoolExecutor(2) as pool:
            outputs = [pool.submit(stream.read) for stream in (self.stdout, self.stderr)]
            try:
                with suppress(BrokenPipeError), self.stdin:
                    self.stdin.write(input)
                said = tuple(output.result(timeout) for output in outputs)
            except BaseException:
                self.kill()
                raise
        self.wait()
        return said

    def wait(self):
        if self.returncode is None:
            self.returncode = int(self._reports.readline())
        return self.returncode

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for stream in (self.stdin, self.stdout, self.stderr):
            stream.close()
        self.wait()
        self._reports.close()


@cache
def _server():
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    # As `avmledger.__main__` sets it. A fork would lose any threads.
    environment = {"OPENBLAS_NUM_THREADS": "1"} | dict(os.environ)
    server = subprocess.Popen([sys.executable, "-P", __file__], stdin=theirs, env=environment)
    theirs.close()
    atexit.register(server.wait)
    atexit.register(ours.close)
    return ours


def _serve():
    """Returns, with its request, only in a process that was asked for."""
    for name in PRELOADED:
        import_module(name)
    gc.freeze()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    requests = socket.socket(fileno=os.dup(0))
    while True:
        message, descriptors, *_ = socket.recv_fds(requests, 2**18, 4)
        if not message:
            sys.exit()
        if os.fork() == 0:
            requests.close()
            _fork_and_report(descriptors)
            return json.loads(message)
        for descriptor in descriptors:
            os.close(descriptor)
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass


def _fork_and_report(descriptors):
    *streams, reports = descriptors
    if (pid := os.fork()) == 0:
        for number, descriptor in enumerate(streams):
            os.dup2(descriptor, number)
        for descriptor in descriptors:
            os.close(descriptor)
        return
    try:
        for descriptor in streams:
            os.close(descriptor)
        os.write(reports, b"%d\n" % pid)
        os.write(reports, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
    finally:
        os._exit(0)


def _become(words, cwd, env):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.stdin, sys.stdout = os.fdopen(0), os.fdopen(1, "w")
    sys.stderr = os.fdopen(2, "w", 1, errors="backslashreplace")
    sys.path.insert(0, cwd)
    flag, target, *sys.argv[1:] = words
    if flag == "-m":
        runpy.run_module(target, run_name="__main__", alter_sys=True)
    else:
        exec(target, {"__name__": "__main__"})


def _leave(code):
    """Taking all those modules apart would cost more than a short command does."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(code)


if __name__ == "__main__":
    request, codes = _serve(), [1]
    atexit.register(lambda: _leave(codes[-1]))  # It runs after any that the command registers.
    try:
        _become(**request)
        sys.exit(0)
    except SystemExit as leaving:
        codes.append(leaving.code or 0)
