"""A limit on the time that is spent precomputing for one of a notebook's widgets."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import perf_counter

from ..errors import Refusal, Site

_SHARE_TO_MEASURE = 0.1  # of the limit, since the first calls also load libraries and start workers
TIME_FIX = "make the function quicker, or raise `widget_seconds` under [limits] in site.toml"


@dataclass
class Budget:
    seconds: float = math.inf
    affordable: float = 1  # the share of the refused work that there would have been time for
    _spent: defaultdict[Site, float] = field(default_factory=lambda: defaultdict(float))

    @contextmanager
    def spending(self, site: Site, calls: int) -> Iterator[Callable[[int], None]]:
        """Gives a function to tell how many are done. It refuses as soon as the rest would take too long."""
        started = perf_counter()

        def note(done: int) -> None:
            elapsed = perf_counter() - started
            total = self._spent[site[:1]] + elapsed * calls / done
            if done < calls and total > self.seconds and elapsed > self.seconds * _SHARE_TO_MEASURE:
                self.affordable = self.seconds / total
                what = f"precomputing would take about {total:,.0f} s, and the limit is {self.seconds:g} s"
                raise Refusal(what, TIME_FIX, site=site)

        yield note
        self._spent[site[:1]] += perf_counter() - started
