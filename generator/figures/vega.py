"""The Vega that pages load, bundled from the copy inside vl-convert."""

import os
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ..cache import Cache, digest
from ..processes import Progress, Workers
from ..versions import environment_digest
from .patches import patched_vega

# vl-convert resolves these addresses from its own store, so nothing is fetched. The versions are those of 1.9.
_PACKAGES = {
    "view": "6.1.0",
    "parser": "7.1.0",
    "dataflow": "6.1.0",
    "transforms": "5.1.0",
    "view-transforms": "5.1.0",
    "encode": "5.1.0",
    "geo": "5.1.0",
    "regression": "2.1.0",
    "voronoi": "5.1.0",
}
_COMMON = ("transforms", "view-transforms", "encode")
_BUNDLES = {"vega": _COMMON, "vega-full": (*_COMMON, "geo", "regression", "voronoi")}

VEGA_SCRIPTS = tuple(_BUNDLES)
RARE_TRANSFORMS = frozenset({"geojson", "geopoint", "geoshape", "graticule", "loess", "regression", "voronoi"})


def vega_bundle(cache: Cache, name: str = "vega") -> str:
    """A classic script whose element's `exports` starts Vega. "vega-full" adds maps, regressions and Voronoi cells."""
    key = _key(name)
    script: str | None = cache.get(key)
    if script is None:
        import vl_convert

        script = patched_vega(vl_convert.javascript_bundle(_entry(_BUNDLES[name])))
        script = script.replace("globalThis.BUNDLED=", "return ")
        # The brackets have the browser compile the function as it loads, off the page's thread.
        script = f'{{let v,run=(function(){{"use strict";{script}\n}});document.currentScript.exports=()=>v??=run()}}'
        cache.put(key, script)
    return script


@contextmanager
def bundling_meanwhile(cache: Cache) -> Iterator[None]:
    """Put the usual bundle into an empty cache. A failure is met again where the bundle is needed."""
    if cache.has(_key("vega")):
        yield
        return
    with closing(Workers(1)) as spare:
        bundling = spare.map(_bundle_in_spare_time, [(cache,)], lambda *_: None, "")
        yield
        list(bundling)


def _bundle_in_spare_time(_: Progress, cache: Cache) -> None:
    if sys.platform != "win32":
        os.nice(5)  # the bundle is needed last of all
    vega_bundle(cache)


def _key(name: str) -> str:
    return digest("vega", name, environment_digest())


def vega_licences() -> str:
    return Path(__file__).with_name("vega-licences.txt").read_text(encoding="utf-8")


def _entry(transforms: tuple[str, ...]) -> str:
    imports = {"view": "{View}", "parser": "{parse}", "dataflow": "{changeset, transforms}"}
    imports |= {package: f"* as t{number}" for number, package in enumerate(transforms)}
    return (
        "".join(
            f'import {names} from "https://cdn.jsdelivr.net/npm/vega-{package}@{_PACKAGES[package]}/+esm";'
            for package, names in imports.items()
        )
        + f"Object.assign(transforms, {', '.join(f't{number}' for number in range(len(transforms)))});"
        + "globalThis.BUNDLED = {View, parse, changeset};"
    )
