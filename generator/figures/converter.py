"""Calls to vl-convert. It takes a third of a second to start and holds Python's lock meanwhile, so where there is a
core to spare it runs in a process of its own, which starts while the chapter is still importing its libraries."""

import sys
from typing import Any

from .. import reads
from ..errors import UsageError
from ..processes import Crash, Progress, Workers

_ADDRESS_SPACE = 64 << 30

_beside: list[Workers] = []


def start_beside() -> None:
    if not _beside and "vl_convert" not in sys.modules and _has_address_space():
        _beside.append(Workers(1))
        _beside[0].keep_warm(f"{__name__}:_warm_up")


def convert(name: str, spec: Any, **options: Any) -> Any:
    """`vl_convert.<name>(spec, **options)`"""
    if not _has_address_space():
        raise UsageError(
            "a chart cannot be drawn under this limit on address space",
            "lift `ulimit -v`; drawing reserves many gigabytes, though it uses few of them",
        )
    if _beside:
        with reads.unwatched():
            ((_, result),) = _beside[0].map(_converted, [(name, spec, options)], _no_progress, "")
    else:
        result = _converted(_no_progress, name, spec, options)
    if isinstance(result, Crash):
        raise ChildProcessError(f"drawing a chart failed ({result.how})\n{result.traceback}")
    if isinstance(result, ValueError):
        reason = next((line for line in str(result).splitlines()[1:] if line.strip()), str(result))
        raise UsageError(f"Vega cannot draw this chart: {reason.strip().removeprefix('Error: ')}", "mend it")
    return result


def _converted(_: Progress, name: str, spec: Any, options: dict[str, Any]) -> Any:
    import vl_convert

    try:
        return getattr(vl_convert, name)(spec, **options)
    except ValueError as error:
        return error


def _warm_up() -> None:
    line = {"data": {"values": [{"x": 1}]}, "mark": "line", "encoding": {"x": {"field": "x", "type": "quantitative"}}}
    _converted(_no_progress, "vega_to_svg", _converted(_no_progress, "vegalite_to_vega", line, {}), {})


def _no_progress(what: str, done: int, total: int) -> None:
    pass


def _has_address_space() -> bool:
    """vl-convert's JavaScript engine reserves far more than it uses, and ends the process if it cannot."""
    if sys.platform != "linux":
        return True
    import resource

    return not 0 <= resource.getrlimit(resource.RLIMIT_AS)[0] < _ADDRESS_SPACE
