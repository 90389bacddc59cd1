"""The program in a worker process: it makes the calls that arrive on standard input, one at a time."""

import os
import pickle
import signal
import sys
import threading
import traceback
from queue import SimpleQueue
from typing import IO, Any, NoReturn

from ..errors import BuildError
from . import collect_less_often
from .pool import retiring

_GRACE_SECONDS = 2


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent, which hangs up
    collect_less_often()
    calls, replies = _take_standard_streams()
    waiting: SimpleQueue[bytes | None] = SimpleQueue()
    busy = threading.Event()
    threading.Thread(target=_listen, args=(calls, waiting, busy), daemon=True).start()

    def reply(kind: str, value: Any) -> None:
        message = pickle.dumps((kind, value, retiring.is_set()), pickle.HIGHEST_PROTOCOL)
        try:
            replies.write(message)
            replies.flush()
        except OSError:  # the parent has ended without waiting for this
            _end()

    while call := waiting.get():
        try:
            function, arguments = pickle.loads(call)
            answer = "result", function(lambda *progress: reply("progress", progress), *arguments)
        except BuildError as error:
            answer = "result", BuildError(*error.problems)
        except Exception:
            answer = "fault", traceback.format_exc()
        busy.clear()
        reply(*answer)


def _take_standard_streams() -> tuple[IO[bytes], IO[bytes]]:
    """Keep the pipes to the parent away from whatever a scenario reads or prints."""
    streams = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return streams


def _listen(calls: IO[bytes], waiting: "SimpleQueue[bytes | None]", busy: threading.Event) -> None:
    """Pass calls on until the parent hangs up or dies. Then end this process, whatever it is doing."""
    try:
        while True:
            call = pickle.load(calls)
            busy.set()
            waiting.put(call)
    except (EOFError, pickle.UnpicklingError):
        waiting.put(None)
    if not busy.is_set():
        busy.wait(_GRACE_SECONDS)
    _end()


def _end() -> NoReturn:
    if multiprocessing := sys.modules.get("multiprocessing"):
        for child in multiprocessing.active_children():
            child.terminate()
    os._exit(1)


if __name__ == "__main__":
    main()
