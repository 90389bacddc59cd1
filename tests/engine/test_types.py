"""The types of the values that a page holds."""

from dataclasses import replace

from explorable.engine.ir.types import NONE, Type


def test_none_joins_a_list_that_holds_only_none():
    nothing = Type.of(None)
    joined = nothing.join(replace(nothing, shape=(2,), classes=frozenset([list])))
    assert joined.kinds == {NONE} and list in joined.classes
