"""A page's model, run by the page's own script in V8. templates/js/verify.js is the other side."""

import atexit
import base64
import json
import zlib
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from itertools import count
from typing import Any
from weakref import finalize

import numpy as np

from ... import reads
from ...bundle import bundle_script
from ...theme_files import Sources
from ...versions import THEME_FOLDER
from ..values import Array

Positions = Mapping[str, Any]  # by name; a control that is missing stands at its start

# Before the page's script takes them: each inexact function, moved by a few hundred last bits while `noise` is set.
_PRELUDE = """
var document = {currentScript: {}}, pages = {}, noise = 0, seed = 1;
function nudged(y) {
  seed = (Math.imul(seed, 1664525) + 1013904223) | 0;
  return Number.isInteger(y) ? y : y * (1 + noise * seed * 5e-23);
}
for (const name of Object.getOwnPropertyNames(Math)) {
  if (!/^(exp|log|cbrt|pow|hypot|a?(sin|cos|tan))/.test(name)) continue;
  const exact = Math[name];
  Math[name] = exact.length > 1
    ? (a, b) => (noise ? nudged(exact(a, b)) : exact(a, b))
    : (a) => (noise ? nudged(exact(a)) : exact(a));
}
"""
_DTYPES = {"b": np.bool_, "i": np.int64, "f": np.float64}
_numbers = count()


@dataclass(frozen=True)
class PageError:
    """Stands for a value that the page could not compute."""

    message: str
    is_endless: bool


PageValue = Array | PageError | None


def is_endless(values: Sequence[PageValue]) -> bool:
    return any(isinstance(value, PageError) and value.is_endless for value in values)


@cache
def _engine() -> Any:
    from py_mini_racer import MiniRacer, init_mini_racer

    # By default it keeps V8 to one thread, so that it can be forked. Loops then run three times slower.
    init_mini_racer(flags=(), ignore_duplicate_init=True)
    names = [path.relative_to(THEME_FOLDER).as_posix() for path in THEME_FOLDER.glob("js/model/*.js")]
    scripts = {name: (THEME_FOLDER / name).read_text("utf-8") for name in (*names, "js/verify.js")}
    with ThreadPoolExecutor(1) as thread:  # made there, it does not adopt an event loop that the caller is running
        engine = thread.submit(MiniRacer).result()
    atexit.register(_close_engine)
    engine.eval(_PRELUDE + bundle_script(Sources(scripts, {}), "js/verify.js"))
    return engine


def _close_engine() -> None:
    """Later its thread is gone, so closing would wait forever, and its finalizer would print an error."""
    _engine().close()
    _engine.cache_clear()


class PageModel:
    def __init__(self, model: str) -> None:
        data = json.loads(model)
        self.slots: list[int] = data["slots"]
        self._starts = {control["name"]: control["start"] for control in data["controls"]}
        for step in data["steps"]:
            if step[0] == "table":
                step[2][1] = base64.b64encode(zlib.decompress(base64.b64decode(step[2][1]), wbits=-15)).decode()
        text = json.dumps(data | {"slots": list(range(len(data["steps"])))})
        self._name = f"pages[{next(_numbers)}]"
        with reads.unwatched():
            opened = f"document.currentScript.exports.open(JSON.parse({json.dumps(text)}))"
            _engine().eval(f"{opened}.then(page => void ({self._name} = page))").get()
        finalize(self, _closed.append, self._name)
        while _closed:
            _engine().eval(f"delete {_closed.pop()}")

    def _call(self, method: str, states: Sequence[Positions], *arguments: Any) -> Any:
        rows = [[state.get(name, start) for name, start in self._starts.items()] for state in states]
        return json.loads(
            _engine().eval(f"{self._name}.{method}(...JSON.parse({json.dumps(json.dumps([rows, *arguments]))}))")
        )

    def values(self, steps: Sequence[int], states: Sequence[Positions], noise: int = 0) -> list[list[PageValue]]:
        """For each state, the value of each step."""
        described = self._call("read", states, steps, noise)
        numbers, at = np.frombuffer(bytes(_engine().eval(f"{self._name}.numbers()")), float), 0
        values: list[PageValue] = []
        for kind, shape, content in described:
            if kind == "e":
                values.append(PageError(content, shape == "endless"))
            elif kind == "s":
                values.append(np.array(content, str).reshape(shape))
            else:
                part = numbers[at : (at := at + content)]
                values.append(None if kind == "o" else part.astype(_DTYPES[kind]).reshape(shape))
        return [values[index * len(steps) : (index + 1) * len(steps)] for index in range(len(states))]

    def read(self, slot: int, positions: Positions) -> Any:
        """A Python scalar or an array; NaN where the page has no value."""
        value = self.values([self.slots[slot]], [positions])[0][0]
        return np.nan if not isinstance(value, np.ndarray) else value if value.ndim else value.item()

    def scan(
        self, steps: Sequence[int], tests: Sequence[int], states: Sequence[Positions], nudge: bool
    ) -> dict[tuple[str, int], int]:
        """By event ("fails", "endless", "tips", "true" or "false") and step: the first state where it happens."""
        found = self._call("scan", states, steps, tests, nudge)
        return {(event, int(step)): index for key, index in found.items() for event, step in [key.split()]}


_closed: list[str] = []
