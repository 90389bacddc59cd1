"""Attributes in braces, as Pandoc and Python-Markdown write them: `{#name .class key="value"}`."""

import re

from msgspec import Struct

_ATTRIBUTE = r"""#([^\s{}]++)|\.([^\W\d][\w-]*+)|([\w-]++) *= *(?:"([^"]*+)"|'([^']*+)'|([^\s{}",]++))|(-)"""
_ONE = re.compile(_ATTRIBUTE)
_UNGROUPED = re.sub(r"\((?!\?)", "(?:", _ATTRIBUTE)
ATTRIBUTES = re.compile(rf"\{{:?\s*+(?:(?:{_UNGROUPED})[\s,]*+)++\}}")


class Attributes(Struct):
    name: str = ""
    classes: list[str] = []
    options: dict[str, str] = {}


def read_attributes(text: str) -> Attributes:
    attributes = Attributes()
    for name, word, key, double, single, bare, dash in _ONE.findall(text):
        if name:
            attributes.name = name
        elif key:
            attributes.options[key] = double or single or bare
        else:
            attributes.classes.append("unnumbered" if dash else word)
    return attributes


def split_attributes(text: str) -> tuple[str, Attributes]:
    """The text without the attributes that end it. `{n=3}` alone is more likely a set, and stays."""
    text = text.rstrip()
    start = text.rfind("{") if text.endswith("}") else -1
    if start < 0 or not ATTRIBUTES.fullmatch(text, start) or not re.search(r"""[#"']|\.[a-z]|-\}""", text[start:]):
        return text, Attributes()
    return text[:start].rstrip(), read_attributes(text[start:])


def anchor_name(name: str) -> str:
    """An author's name for something, as an id. LaTeX's labels may hold spaces, which an id may not."""
    return "-".join(name.split())
