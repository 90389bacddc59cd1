"""`special.hermite(n)` and its kin, where the degree follows a control and the polynomial is then called."""

from collections.abc import Callable
from typing import Any

from ..ops.registry import once_imported, routine


class Polynomial:
    def __init__(self, evaluate: Callable[..., Any], *parameters: Any) -> None:
        self._evaluate, self._parameters = evaluate, parameters

    def __call__(self, x: Any) -> Any:
        return self._evaluate(*self._parameters, x)


def _define(make: Any, evaluate: Callable[..., Any]) -> None:
    @routine(make)
    def polynomial(n: Any) -> Polynomial:
        return Polynomial(evaluate, n)


@once_imported("scipy.special")
def _register(special: Any) -> None:
    for name in ("hermite", "hermitenorm", "legendre", "chebyt", "chebyu", "laguerre"):
        _define(getattr(special, name), getattr(special, f"eval_{name}"))

    @routine(special.genlaguerre)
    def genlaguerre(n: Any, alpha: Any) -> Polynomial:
        return Polynomial(special.eval_genlaguerre, n, alpha)
