"""Joins ES modules into one classic script, which unlike a module runs from file://, and stylesheets into one."""

import re

from rcssmin import cssmin
from rjsmin import jsmin

from .theme_files import Sources, beside, problem

_IMPORT = re.compile(r'^import\s*\{([^}]*)\}\s*from\s*"([^"]+)";', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:async function|function\*?|const|class) ([\w$]+))", re.MULTILINE)
_OTHER_FORM = re.compile(r"^(?:import|export)\b", re.MULTILINE)
_CSS_IMPORT = re.compile(r'^@import "([^":]+)";', re.MULTILINE)
# Chromium then compiles the functions while the script loads, on another thread, and not at the reader's first move.
_COMPILE_AHEAD = "//# allFunctionsCalledOnLoad\n"


def bundle_script(sources: Sources, entry: str) -> str:
    """The entry's exports become the `exports` of its script element, where `loadScript` finds them."""
    modules: dict[str, str] = {}  # in the order they run

    def include(name: str, importers: tuple[str, ...]) -> str:
        if name not in modules:
            text = _IMPORT.sub(lambda found: link(found, (*importers, name)), sources[name])
            exported = ",".join(_EXPORT.findall(text))
            text = _EXPORT.sub("", text)
            if other := _OTHER_FORM.search(text):
                fix = 'write `import { a } from "./b.js";`, or `export` before a function, const or class'
                raise problem(name, _line(other), "this import or export cannot be bundled", fix)
            modules[name] = f"(()=>{{{text}\nreturn{{{exported}}}}})()"
        return f"${list(modules).index(name)}$"

    def link(found: re.Match[str], chain: tuple[str, ...]) -> str:
        module = include(_imported(sources, found, found[2], chain), chain)
        names = re.sub(r"\bas\b", ":", found[1])
        return f"const{{{names}}}={module};"

    last = include(entry, ())
    body = "".join(f"const ${number}$={module};\n" for number, module in enumerate(modules.values()))
    return _COMPILE_AHEAD + str(jsmin(f'(()=>{{"use strict";{body}document.currentScript.exports={last}}})();'))


def bundle_styles(sources: Sources, entry: str) -> str:
    def include(chain: tuple[str, ...]) -> str:
        return _CSS_IMPORT.sub(
            lambda found: include((*chain, _imported(sources, found, found[1], chain))), sources[chain[-1]]
        )

    return str(cssmin(include((entry,))))


def _imported(sources: Sources, found: re.Match[str], target: str, chain: tuple[str, ...]) -> str:
    name = beside(chain[-1], target)
    if sources.get(name) is None:
        raise problem(chain[-1], _line(found), f"there is no file `{target}` to import", "check its name")
    if name in chain:
        raise problem(chain[-1], _line(found), f"`{target}` imports this file in turn", "break the circle")
    return name


def _line(found: re.Match[str]) -> int:
    return found.string.count("\n", 0, found.start()) + 1
