"""One command of the program, from its start to its end."""
import contextlib
import json
import logging
import os
import selectors
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import IO, Any

from mkfan._binary import binary, environment
from mkfan._cancellation import POLL_SECONDS, Cancellation
from mkfan._errors import Error, InputError, RunWarning, printable, warn
from mkfan._progress import Progress

BAD_INPUT = 2

log = logging.getLogger("mkfan")


class Command:
    """`names` says what a message calls each temporary file. `on_stored` is called once `run_id` is known."""

    def __init__(self, name: str, flags: Sequence[str], *positionals: str, names: Mapping[str, str] | None = None,
                 on_stored: Callable[[], None] = lambda: None) -> None:
        self.run_id: str | None = None
        """Of the run that it follows, as soon as that is stored."""
        self._name = name
        self._words = ["--events", "--format=json", "--log-format=json", *flags]
        self._words += ["--", *positionals] if positionals else []
        self._names = names or {}
        self._on_stored = on_stored
        self._errors: list[str] = []
        self._strays: list[str] = []
        self._warned: set[str] = set()
        self._unread = b""
        self._progress = Progress(False)

    def answer(self) -> Any:
        """Runs the command, and gives what it printed."""
        with self.executed() as printed:
            return self.document(printed)

    def document(self, printed: IO[bytes]) -> Any:
        try:
            return json.load(printed)
        except ValueError:
            raise Error(self.trouble()) from None

    @contextlib.contextmanager
    def executed(self, progress: bool | None = False) -> Iterator[IO[bytes]]:
        """Runs the command, and gives its standard output. However this is left, the process has ended."""
        cancellation = Cancellation()
        cancellation.check()
        self._progress = Progress(progress)
        with tempfile.TemporaryFile() as printed:
            with self._start(printed) as self._child, self._progress:
                try:
                    self._follow(cancellation)
                except BaseException:
                    self._stop()
                    raise
            printed.seek(0)
            if self._child.returncode == BAD_INPUT:
                findings = self.document(printed)["diagnostics"]
                raise InputError("\n".join(map(self._describe, findings)), findings)
            yield printed

    @property
    def has_broken(self) -> bool:
        """Whether the program itself failed, whatever became of its run."""
        return bool(self._errors) or self._child.returncode < 0

    def trouble(self) -> str:
        code = self._child.returncode
        ending = f"was killed by signal {-code}" if code < 0 else f"exited with {code}"
        return "\n".join(self._errors) or "\n".join([f"mkfan {self._name} {ending}", *self._strays])

    def warn(self, text: str) -> None:
        """Once for each text."""
        if (text := self._worded(text)) not in self._warned:
            self._warned.add(text)
            self._progress.clear()
            warn(RunWarning(text))

    def _start(self, printed: IO[bytes]) -> subprocess.Popen[bytes]:
        with tempfile.TemporaryFile() as arguments:
            arguments.writelines(_encoded(word) + b"\0" for word in self._words)
            arguments.seek(0)
            # In our session it would get a terminal's Ctrl-C as well as our own signal, and leave at once.
            return subprocess.Popen([binary(), self._name, "--args-from-stdin"], stdin=arguments, stdout=printed,
                                    stderr=subprocess.PIPE, env={**environment(), "MKFAN_WORDING": "python"},
                                    start_new_session=True)

    def _follow(self, cancellation: Cancellation) -> None:
        for event in self._events():
            if event is None:
                cancellation.check()
            else:
                self._handle(event)

    def _stop(self) -> None:
        """The first signal lets the calls in flight land, and the second does not."""
        while True:
            try:
                self._child.terminate()
                for event in self._events():
                    if event is not None and event.get("event") != "finding":  # A filter may make a warning raise.
                        self._handle(event)
                return
            except KeyboardInterrupt:
                continue

    def _events(self) -> Iterator[dict[str, Any] | None]:
        """Until the process has ended, with a None at least once in each `POLL_SECONDS`."""
        assert self._child.stderr
        with selectors.DefaultSelector() as selector:
            selector.register(self._child.stderr, selectors.EVENT_READ)
            while True:
                while b"\n" in self._unread:
                    line, _, self._unread = self._unread.partition(b"\n")
                    yield _event_in(line.decode(errors="replace"))
                yield None
                if selector.select(POLL_SECONDS):
                    if not (block := os.read(self._child.stderr.fileno(), 1 << 16)):
                        break
                    self._unread += block
        self._child.wait()

    def _handle(self, event: dict[str, Any]) -> None:
        match event:
            case {"event": "following", "run": run}:
                self.run_id = run
                self._on_stored()
            case {"event": "progress", "line": line}:
                self._progress.show(line)
            case {"event": "note", "message": message}:
                self._progress.say(printable(message))
            case {"event": "finding", "severity": "note"}:
                self._progress.say(self._describe(event))
            case {"event": "finding", "severity": "error"}:
                self._errors.append(self._describe(event))
            case {"event": "finding", "code": "no-fan-out"} if self._name == "rows":  # Its only job is not done.
                self._errors.append(self._describe(event))
            case {"event": "finding"}:
                self.warn(self._describe(event))
            case {"event": "stray", "line": line}:
                self._strays.append(printable(line))
            case {"level": level, "message": message}:
                self._progress.clear()
                log.log(getattr(logging, level.upper(), logging.WARNING), "%s", printable(message))

    def _describe(self, finding: Mapping[str, Any]) -> str:
        """As a result's `warnings` have it, so that one which comes both ways is given once."""
        place = finding.get("location") or finding["path"]
        text = f"{place}: {finding['message']}" if place else finding["message"]
        return self._worded(f"{text} ({finding['hint']})" if finding["hint"] else text)

    def _worded(self, text: str) -> str:
        for path, name in self._names.items():
            text = text.replace(path, name)
        return printable(text)


def _encoded(word: str) -> bytes:
    with contextlib.suppress(UnicodeEncodeError):
        if "\0" not in word:
            return os.fsencode(word)
    raise InputError(f"{word[:200]!r} has a character that no name or path can have")


def _event_in(line: str) -> dict[str, Any]:
    with contextlib.suppress(ValueError):
        if isinstance(event := json.loads(line), dict):
            return event
    return {"event": "stray", "line": line}  # From the loader, or from a crash.
