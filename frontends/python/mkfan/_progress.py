"""Shows the program's line of progress, in a terminal or under a notebook's cell."""
import contextlib
import os
import sys
from typing import Any

ERASE_LINE = "\r\x1b[K"


class Progress:
    """With `wanted` None, it shows only where a person is looking."""

    def __init__(self, wanted: bool | None) -> None:
        self._in_notebook = wanted is not False and _is_notebook()
        self._in_terminal = wanted is not False and not self._in_notebook and _is_terminal()
        self._in_log = bool(wanted) and not self._in_notebook and not self._in_terminal
        self._line = ""
        self._display: Any = None

    def __enter__(self) -> None:
        pass

    def __exit__(self, *raised: object) -> None:
        self.clear()
        if self._display:
            self._display.update({"text/plain": ""}, raw=True)

    def show(self, line: str) -> None:
        if line == self._line:
            return
        self._line = line
        if self._display:
            self._display.update({"text/plain": line}, raw=True)
        elif self._in_notebook:
            self._display = sys.modules["IPython.display"].display({"text/plain": line}, raw=True, display_id=True)
        elif self._in_terminal:
            _write(ERASE_LINE + _fitted(line))
        elif self._in_log:
            _write(line + "\n")

    def say(self, text: str) -> None:
        self.clear()
        _write(f"mkfan: {text}\n")

    def clear(self) -> None:
        """Call it before anything else is printed."""
        if self._in_terminal and self._line:
            self._line = ""
            _write(ERASE_LINE)


def _is_notebook() -> bool:
    return "IPython.display" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")


def _is_terminal() -> bool:
    with contextlib.suppress(AttributeError, ValueError):  # There is no stderr, or it is closed.
        return sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
    return False


def _fitted(line: str) -> str:
    """A line that wraps cannot be erased. The bar gives way before the figures do."""
    with contextlib.suppress(OSError, ValueError):
        width = (os.get_terminal_size(sys.stderr.fileno()).columns or 80) - 1
        return line if len(line) <= width else " ".join(word for word in line.split() if word.strip("█░"))[:width]
    return line


def _write(text: str) -> None:
    with contextlib.suppress(AttributeError, OSError, ValueError):  # A run must not stop because nobody reads this.
        sys.stderr.write(text)
        sys.stderr.flush()
