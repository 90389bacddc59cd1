"""Every change that we make to the behaviour of Altair and Vega.

Altair is patched from the first statement of a chapter that finds it loaded, until the chapter ends. Vega is patched
in the bundle that pages load.
"""

import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

# The name of the param that stands for a live value in a spec.
LIVE_NAME = re.compile(r"\blive_[0-9]+\b")

_VEGA_PATCHES = {
    # Vega refers to a gradient by the page's whole address, which goes stale as the controls are written into it.
    r"\((\w+)=window\.location\)\.hash\?\1\.href\.slice\(0,-\1\.hash\.length\):\1\.href": '""',
    # When a group's rows change, Vega forgets its cached extremes but keeps its quartiles, or the other way round.
    r"this\._get=null": "this._get=this._ext=this._q=null",
}

_installed: list[ExitStack] = []


def patched_vega(script: str) -> str:
    for pattern, replacement in _VEGA_PATCHES.items():
        script, count = re.subn(pattern, replacement, script)
        if not count:
            raise RuntimeError(f"nothing in Vega's bundle matches the patch {pattern}; is vl-convert a new version?")
    return script


def patch_altair() -> None:
    """Let Altair take live values, until `altair_restored` ends. Code that has none behaves as it did."""
    if _installed:
        return
    from unittest.mock import patch

    import altair as alt
    import numpy as np
    from altair.utils import schemapi
    from jsonschema import ValidationError

    from ..engine import is_plain_run

    api: Any = alt.api
    construct, to_condition = alt.SchemaBase.__init__, api._predicate_to_condition

    def construct_with_references(self: Any, *args: Any, **kwargs: Any) -> None:
        # A figure can follow a param in more places than the schema allows, so `serialise` checks such an object
        # later. A plain run repeats the traced one, with a value where that had the param.
        try:
            with schemapi.debug_mode(schemapi.DEBUG_MODE and not is_plain_run()):
                construct(self, *args, **kwargs)
        except ValidationError:
            if not LIVE_NAME.search(str(self.to_dict(validate=False))):
                raise

    def condition_from_boolean(predicate: Any, **options: Any) -> Any:
        # A live test is a param in the traced run, which Altair takes, and a `bool` in a plain run, which it does not.
        if isinstance(predicate, bool | np.bool_) and is_plain_run():
            predicate = "true" if predicate else "false"
        return to_condition(predicate, **options)

    def copy_what_is_set(item: Any, by_ref: set[str]) -> Any:
        # Altair copies a chart at every step, and most of its time goes on the properties that are not set.
        if not isinstance(item, alt.SchemaBase) or isinstance(item, alt.Then):
            return deep_copy(item, by_ref) if isinstance(item, alt.SchemaBase | list | dict) else item
        unset, copied = alt.Undefined, object.__new__(type(item))
        parts = {k: v if v is unset or k in by_ref else copy_what_is_set(v, by_ref) for k, v in item._kwds.items()}
        others = {name: copy_what_is_set(v, by_ref) for name, v in vars(item).items() if name != "_kwds"}
        vars(copied).update(others, _kwds=parts)
        return copied

    deep_copy = schemapi._deep_copy
    _installed.append(patches := ExitStack())
    patches.enter_context(patch.object(alt.SchemaBase, "__init__", construct_with_references))
    patches.enter_context(patch.object(schemapi, "_deep_copy", copy_what_is_set))
    patches.enter_context(patch.object(api, "_predicate_to_condition", condition_from_boolean))


@contextmanager
def altair_restored() -> Iterator[None]:
    """Afterwards, Altair has none of our patches and none of the settings that a chapter changed."""
    try:
        yield
    finally:
        while _installed:
            _installed.pop().close()
        if altair := sys.modules.get("altair"):
            altair.utils.schemapi.enable_debug_mode()
            altair.theme.enable("default")
            altair.data_transformers.enable("default")
            altair.data_transformers.consolidate_datasets = True
