"""Worker processes. SymPy and the solvers can be stopped for certain only from outside, so they run in one.

A worker starts when first needed and serves later calls too. It is killed when it outruns its limit or its caller
is interrupted, and it exits by itself when its parent does. Functions, arguments and results travel by pickle.
"""

import atexit
import operator
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import traceback
import warnings
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing, suppress
from typing import IO, Any, TypeVar

from proofcheck.solvers.deadline import Deadline

T = TypeVar("T")
_START_UP_SECONDS = 120.0
_POLL_SECONDS = 0.1
_SERVE = "import sys; sys.path[:] = sys.argv[1:]; from proofcheck.solvers.worker import serve; serve()"
_SETTINGS = {"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "RAYON_NUM_THREADS": "1"}
_idle: list["_Worker"] = []
_alive: set["_Worker"] = set()
_serving = False
_thread = threading.local()


class OutOfTime(Exception):
    """The work was stopped at its limit."""


class Crashed(OutOfTime):
    """The worker died, as when a solver faults or memory runs out."""


def stream(function: Callable[..., Iterable[T]], *arguments: Any, seconds: float) -> Generator[T, None, None]:
    """What the function yields, run in a worker that has `seconds` for each item. Inside a worker it just runs."""
    if _serving:
        yield from function(*arguments)
        return
    _check_wanted()
    try:
        worker = _idle.pop()
    except IndexError:
        worker = _Worker()
    kind = "sent"
    try:
        worker.send((function, arguments))
        while kind not in ("done", "error"):
            kind, payload = worker.receive(_START_UP_SECONDS if kind == "sent" else seconds)
            if kind == "item":
                yield payload
    finally:
        if kind in ("done", "error"):
            _idle.append(worker)
        else:
            worker.kill()
    if kind == "error":
        raise payload


def call(function: Callable[..., T], *arguments: Any, seconds: float) -> T:
    """The function's result, computed in a worker within `seconds`."""
    results: Generator[T, None, None] = stream(_once, function, arguments, seconds=seconds)
    with closing(results):
        (result,) = results
    return result


def in_parallel(jobs: Sequence[Callable[[], T]], lanes: int = 2) -> list[T]:
    """The jobs' results, in order, from threads that each use a worker. An error or Ctrl-C stops them all."""
    from concurrent.futures import ThreadPoolExecutor

    called_off = threading.Event()
    with ThreadPoolExecutor(lanes, initializer=setattr, initargs=(_thread, "called_off", called_off)) as threads:
        try:
            return list(threads.map(operator.call, jobs))
        finally:
            called_off.set()


def _check_wanted() -> None:
    if hasattr(_thread, "called_off") and _thread.called_off.is_set():
        raise KeyboardInterrupt


def warm_up() -> None:
    """Start a worker now, so that it loads SymPy and Z3 while the caller does something else."""
    if not _idle and not _serving:
        _idle.append(_Worker())


def _once(function: Callable[..., T], arguments: tuple[Any, ...]) -> list[T]:
    return [function(*arguments)]


def _read_messages(pipe: IO[bytes], inbox: "queue.SimpleQueue[bytes]") -> None:
    """Queue the messages, still pickled, until the pipe closes."""
    with suppress(EOFError, OSError, pickle.UnpicklingError), pipe:
        while True:
            inbox.put(pickle.load(pipe))


def _write_message(pipe: IO[bytes], message: Any) -> None:
    pickle.dump(pickle.dumps(message), pipe)
    pipe.flush()


class _Worker:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-c", _SERVE, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _SETTINGS,
            start_new_session=True,  # Ctrl-C goes to the parent alone
        )
        self.inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        _alive.add(self)
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        assert self.process.stdout
        _read_messages(self.process.stdout, self.inbox)
        self.inbox.put(b"")

    def send(self, message: Any) -> None:
        assert self.process.stdin
        with suppress(BrokenPipeError):  # `receive` reports the death
            _write_message(self.process.stdin, message)

    def receive(self, seconds: float) -> tuple[str, Any]:
        deadline = Deadline.after(seconds)
        while not (deadline.passed and self.inbox.empty()):
            _check_wanted()
            with suppress(queue.Empty):
                if not (message := self.inbox.get(timeout=min(deadline.seconds, _POLL_SECONDS))):
                    raise Crashed
                kind, payload = pickle.loads(message)
                return kind, payload
        raise OutOfTime

    def kill(self) -> None:
        assert self.process.stdin
        self.process.kill()
        self.process.wait()
        with suppress(OSError):
            self.process.stdin.close()
        _alive.discard(self)


@atexit.register
def stop_all() -> None:
    """Kill every worker, busy or idle."""
    _idle.clear()
    for worker in list(_alive):
        worker.kill()


def serve() -> None:
    """The worker's own main loop."""
    global _serving
    _serving = True
    warnings.simplefilter("ignore")  # a finder's overflow is no news to the user
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    outbox = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a solver's stray print must not reach the pipe
    inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        _read_messages(sys.stdin.buffer, inbox)
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    _load_libraries()
    while True:
        try:
            function, arguments = pickle.loads(inbox.get())
            _write_message(outbox, ("started", None))
            for item in function(*arguments):
                _write_message(outbox, ("item", item))
            _write_message(outbox, ("done", None))
        except BrokenPipeError:
            os._exit(0)
        except (MemoryError, RecursionError):
            _write_message(outbox, ("error", OutOfTime()))
        except Exception as error:
            error.add_note("In the worker process:\n" + traceback.format_exc())
            _write_message(outbox, ("error", error))


def _load_libraries() -> None:
    """Import before any clock starts, with the collector off: it would scan their many objects for nothing."""
    import gc

    gc.disable()
    import sympy  # noqa: F401

    import proofcheck.solvers.smt  # noqa: F401

    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()
