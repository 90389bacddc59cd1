"""The blocks of MyST, Quarto and MkDocs, translated into our own.

The scanner only finds where each starts and ends. What has no counterpart here is kept readable, with a warning.
"""

import re
from html import escape

from .attributes import ATTRIBUTES, Attributes, read_attributes, split_attributes
from .captions import with_captions
from .diagnostics import Diagnostics
from .nodes import (
    FOLDING,
    THEOREMS,
    Admonition,
    Anchor,
    Bibliography,
    BlockQuote,
    CodeBlock,
    Container,
    Directive,
    Heading,
    HtmlBlock,
    Leaf,
    ListBlock,
    Node,
    Paragraph,
    PipeTable,
    walk,
)

# Quarto tells the kind of a thing by the start of its name.
QUARTO_KINDS = {
    **{"thm": "theorem", "lem": "lemma", "cor": "corollary", "prp": "proposition", "cnj": "conjecture"},
    **{"def": "definition", "exm": "example", "exr": "exercise", "sol": "solution", "rem": "remark"},
    **{"alg": "algorithm", "fig": "figure", "tbl": "table"},
}
_BOXES = {
    *THEOREMS,
    *FOLDING,
    *("admonition", "attention", "caution", "danger", "error", "hint", "important", "info", "note", "seealso", "tip"),
    *("warning", "assumption", "axiom", "criterion", "observation", "property", "remark"),
    *("figure", "table", "margin", "steps"),
}
_SYNONYMS = {
    **dict.fromkeys(["sidebar", "aside", "column-margin"], "margin"),
    **dict.fromkeys(["topic", "card", "grid-item-card", "tab-item", "tab", "callout"], "admonition"),
    **dict.fromkeys(["dropdown", "toggle", "details"], "dropdown"),
    **dict.fromkeys(["epigraph", "pull-quote", "highlights", "blockquote"], "quote"),
    **dict.fromkeys(["tab-set", "panel-tabset", "grid", "grid-item", "columns", "column", "container", "div"], "group"),
    **dict.fromkeys(["hidden", "content-hidden", "notes", "comment"], "hidden"),
    **dict.fromkeys(["only", "content-visible"], "only"),
    **dict.fromkeys(["caption", "figure-caption", "table-caption"], "caption"),
    **{"figure-md": "figure", "list-table": "list-table", "image": "image", "glossary": "group"},
}
_CODE = ("code", "code-block", "sourcecode")
_CELLS = ("code-cell", "python", "r", "julia", "ojs", "bash", "sql", "ipython3", "jupyter-execute")
# These only shape another tool's navigation, which is made here from the files and their headings.
_NAVIGATION = ("index", "toctree", "tableofcontents", "contents", "meta")
_VERBATIM = {*_CODE, *_CELLS, *_NAVIGATION, "math", "raw", "bibliography", "mermaid", "eval-rst", "csv-table"}

_NAMED = re.compile(r"\{([\w:.=-]+?)(?:[\s,]([^{}]*))?\}\s*(.*)")
_OPTION = re.compile(r"\s*:([\w-]+):(?:\s+(.*?))?\s*$")
_YAML_OPTION = re.compile(r"\s*(?:#\|\s*)?([\w-]+):(?:\s+(.*?))?\s*$")
_UNSHOWN_CELL = re.compile(r"remove[-_](?:cell|input)|\b(?:echo|include)\W+(?:false|f)\b", re.IGNORECASE)
_DEFINES = re.compile(r"[\s$]*(?:\\[(\[]\s*)?\\(?:(?:re)?newcommand|def|DeclareMathOperator)(?![A-Za-z])")


def holds_blocks(fence: str, info: str) -> bool:
    """Whether what a fence holds is Markdown, and not code."""
    name = found[1] if (found := _NAMED.match(info)) else ""
    if fence[0] in ":/":
        return name not in _VERBATIM
    kind = _kind(name.removesuffix("-start").removesuffix("-end"))
    return kind in _BOXES or kind in _SYNONYMS.values()


def read_option(line: str, yaml: bool) -> tuple[str, str] | None:
    found = (_YAML_OPTION if yaml else _OPTION).match(line)
    return (found[1], re.sub(r"""^(["'])(.*)\1$""", r"\2", found[2] or "")) if found else None


def translate_directives(document: Container, diagnostics: Diagnostics) -> None:
    translator = _Translator(diagnostics)
    _join_gated(document, diagnostics)
    for container in reversed(_containers(document)):  # inner ones first
        nodes = [new for node in container.children for new in translator.translate(node)]
        container.children = _with_anchors(with_captions(nodes))
    if translator.cells:
        what = f"code cells are not run ({len(translator.cells)} in this chapter)"
        diagnostics.warn(min(translator.cells), what, "to run one, name its fence `scenario` or `scenario show`")


def _containers(document: Container) -> list[Container]:
    return [document, *(node for node in walk(document) if isinstance(node, Container))]


def _join_gated(document: Container, diagnostics: Diagnostics) -> None:
    """Move what stands between `{solution-start}` and `{solution-end}` into the first of the two."""
    for container in reversed(_containers(document)):
        nodes, container.children, parents = container.children, [], [container]
        for node in nodes:
            gate = re.match(r"\{\w+-(start|end)\}", node.info) if isinstance(node, Directive) else None
            if gate and gate[1] == "end" and len(parents) > 1:
                parents.pop()
                continue
            parents[-1].children.append(node)
            if gate and gate[1] == "start" and isinstance(node, Container):
                parents.append(node)
        for unclosed in parents[1:]:
            diagnostics.warn(unclosed.line, "this has no end, and takes in all that follows", "add its `-end` fence")


def _kind(name: str) -> str:
    name = name.lower().removeprefix("prf:").removeprefix("callout-")
    return _SYNONYMS.get(name, name)


class _Translator:
    def __init__(self, diagnostics: Diagnostics) -> None:
        self.diagnostics = diagnostics
        self.cells: list[int] = []

    def translate(self, node: Node) -> list[Node]:
        if isinstance(node, CodeBlock) and (named := _NAMED.match(node.info)):
            return self._verbatim(node, named[1].lower(), named[3])
        if isinstance(node, Directive):
            return self._container(node, *_read_opening(node))
        return [node]

    def _verbatim(self, node: CodeBlock, name: str, argument: str) -> list[Node]:
        if name.startswith("."):  # Pandoc's way to name a language
            node.info = name[1:]
            return [node]
        options, skipped = _leading_options(node.lines)
        settings = " ".join([node.info, *node.lines[:skipped]])
        anchors: list[Node] = [Anchor(node.line, name=options[key]) for key in ("label", "name") if options.get(key)]
        node.lines, node.line = node.lines[skipped:], node.line + skipped
        if name == "math":
            node.info, node.lines = "math", [f"{argument} {' '.join(node.lines[:1])}", *node.lines[1:]]
            return [*anchors, node]
        if name in _NAVIGATION:
            return []
        if name == "bibliography":
            return [Bibliography(node.line - skipped)]
        if name == "raw" or name.startswith("="):
            is_html = (argument if name == "raw" else name[1:]).startswith("html")
            return [HtmlBlock(node.line + 1, node.lines, literal=True)] if is_html else []
        if name in _CELLS:
            self.cells.append(node.line - skipped)
            if _UNSHOWN_CELL.search(settings):
                return []
        elif name not in _CODE:
            fix = "write it in Markdown, as a `!!! note` box or as a `scenario`"
            self.diagnostics.warn(node.line - skipped, f"`{{{name}}}` is not understood, and is shown as code", fix)
            node.lines, argument = [argument] * bool(argument) + node.lines, ""
        node.info = re.sub("^ipython.*", "python", argument or ("python" if name == "code-cell" else name))
        return [*anchors, node]

    def _container(self, node: Directive, kind: str, title: str, attributes: Attributes) -> list[Node]:
        options, children = attributes.options, node.children
        anchors: list[Node] = [Anchor(node.line, name=attributes.name)] if attributes.name else []
        if kind in ("hidden", "only"):
            return children if _is_for_the_web(kind, title, options) else _definitions_in(node)
        if attributes.name == "refs":
            return [Bibliography(node.line)]
        if kind == "group" or kind.endswith("-end"):
            return [*anchors, *children]
        if kind == "quote":
            return [*anchors, BlockQuote(node.line, children=children)]
        if kind == "caption":
            text = _take_paragraph(children, 0) or Paragraph(node.line, [""])
            text.lines[0] = f": {text.lines[0]}"
            text.lines[-1] += f" {{#{attributes.name}}}" if attributes.name else ""
            return [text, *children]
        if kind == "image":
            return [*anchors, _image(node.line, title, options), *children]
        if kind == "list-table":
            kind, node.children = "table", self._list_table(children)
            if not title:
                return [*anchors, *node.children]
        if kind in _BOXES or kind == "dropdown":
            return [_box(node, kind, title, attributes)]
        if kind:
            fix = "write it in Markdown, or as a box with `!!! note`"
            self.diagnostics.warn(node.line, f"`{kind}` is not understood, and only its text is shown", fix)
            return [*anchors, *[Paragraph(node.line, [title])] * bool(title), *children]
        opening = HtmlBlock(node.line, [f'<div class="{escape(" ".join(attributes.classes))}">'])
        return [*anchors, opening, *children, HtmlBlock(node.line, ["</div>"])]

    def _list_table(self, children: list[Node]) -> list[Node]:
        """A list of rows, each a list of cells. It stays a list if a cell holds more than text."""
        rows = []
        for row in children[0].children if len(children) == 1 and isinstance(children[0], ListBlock) else ():
            lists = row.children if isinstance(row, Container) else []
            cells = lists[0].children if len(lists) == 1 and isinstance(lists[0], ListBlock) else [row]
            texts = [cell.children for cell in cells if isinstance(cell, Container)]
            if not all(isinstance(text, Paragraph) for cell in texts for text in cell):
                self.diagnostics.warn(row.line, "this table is shown as a list", "put only text in its cells")
                return children
            rows.append([" ".join(line for p in cell if isinstance(p, Leaf) for line in p.lines) for cell in texts])
        if not rows:
            return children
        rows.insert(1, ["-"] * len(rows[0]))
        return [PipeTable(children[0].line, [f"| {' | '.join(cells)} |" for cells in rows])]


def _read_opening(node: Directive) -> tuple[str, str, Attributes]:
    """The kind, which is empty for a plain division, the title and the attributes."""
    if ATTRIBUTES.fullmatch(node.info):  # Quarto: `::: {#name .callout-note}`
        attributes = read_attributes(node.info)
        kinds = [QUARTO_KINDS.get(attributes.name.partition("-")[0], ""), *map(_kind, attributes.classes)]
        kinds.sort(key=lambda kind: kind not in ("hidden", "only"))
        kind = next((kind for kind in kinds if kind in _BOXES or kind in _SYNONYMS.values()), "")
        title = attributes.options.get("title") or attributes.options.get("name", "")
        return kind, title, attributes
    # MyST: `:::{note} Title`. Others: `::: note`, `:::tip[Title]`, `/// note | Title`.
    name, title = re.findall(r"\{?([\w:-]*)\}?[ |]*(.*)", node.info)[0]
    title, attributes = split_attributes(title)
    attributes.options |= node.options
    attributes.classes += node.options.get("class", "").replace(",", " ").split()
    attributes.name = node.options.get("label") or node.options.get("name") or attributes.name
    if name == "figure-md":
        attributes.name, title = attributes.name or title, ""
    kind = _kind(name.removesuffix("-start"))
    if kind not in _BOXES and kind not in _SYNONYMS.values() and node.info == name:
        return "", "", Attributes(classes=[name])
    return kind, re.sub(r'^\[([^\]]*)\]$|^"([^"]*)"$', r"\1\2", title), attributes


def _box(node: Directive, kind: str, title: str, attributes: Attributes) -> Admonition:
    options, children, from_quarto = attributes.options, node.children, bool(ATTRIBUTES.fullmatch(node.info))
    box = Admonition(node.line, children=children, names=[attributes.name] if attributes.name else [])
    if kind == "figure" and title and not from_quarto:
        box.title = _take_paragraph(children, 0)
        children.insert(0, _image(node.line, title, options))
    elif kind == "solution" and node.info.startswith("{solution") and title:
        box.exercise = title
    elif title:
        box.title = Paragraph(node.line, [title])
    elif kind in ("figure", "table"):
        box.title = _take_paragraph(children, -1) if len(children) > 1 else None
    elif from_quarto and children and isinstance(heading := children[0], Heading):
        box.title = Paragraph(heading.line, [split_attributes(" ".join(heading.lines))[0]])
        del children[0]
    classes = [name for name in map(_kind, attributes.classes) if name in _BOXES or name == "unnumbered"]
    classes += ["unnumbered"] * ("nonumber" in options or options.get("enumerated") == "false")
    kinds = [name for name in [kind, *classes] if name not in ("admonition", "dropdown")]
    box.classes = " ".join(dict.fromkeys(kinds if kind in kinds else ["note", *kinds]))
    if kind == "dropdown" or {"dropdown", "toggle"} & set(attributes.classes) or "collapse" in options:
        box.fold = "open" if "open" in options or options.get("collapse") == "false" else "closed"
    return box


def _is_for_the_web(kind: str, formats: str, options: dict[str, str]) -> bool:
    """Content that depends on anything but the format, such as a teacher's profile, stays hidden."""
    conditions = {key: value for key, value in options.items() if key.startswith(("when-", "unless-"))}
    if any(not key.endswith("-format") for key in conditions):
        return False
    if formats:
        return kind == "only" and bool(re.fullmatch(r"(?:\w+ or )*html(?: or \w+)*|not (?:latex|pdf|epub)", formats))
    holds = all(value.startswith("html") == key.startswith("when-") for key, value in conditions.items())
    return holds == (kind == "only")


def _definitions_in(node: Container) -> list[Node]:
    """Authors hide the formulas that define their TeX macros, and still need the macros."""
    return [
        Paragraph(leaf.line, leaf.lines, hidden=True)
        for leaf in node.children
        if isinstance(leaf, Paragraph) and _DEFINES.match("\n".join(leaf.lines))
    ]


def _leading_options(lines: list[str]) -> tuple[dict[str, str], int]:
    """The options at the top of a fence, and how many lines they take."""
    stripped = [line.strip() for line in lines]
    if stripped[:1] == ["---"] and "---" in stripped[1:]:
        count, yaml = stripped.index("---", 1) + 1, True
    else:
        yaml = bool(lines) and stripped[0].startswith("#|")
        is_option = (line.startswith("#|") if yaml else _OPTION.match(line) for line in stripped)
        count = next((index for index, found in enumerate(is_option) if not found), len(lines))
    options = dict(filter(None, (read_option(line, yaml) for line in lines[:count])))
    return options, count + (count > 0 and stripped[count : count + 1] == [""])


def _image(line: int, source: str, options: dict[str, str]) -> Paragraph:
    sizes = " ".join(f"{key}={options[key].replace(' ', '')}" for key in ("width", "height") if options.get(key))
    description = re.sub(r"[\[\]]", r"\\\g<0>", options.get("alt", ""))
    return Paragraph(line, [f"![{description}](<{source}>)" + (f"{{{sizes}}}" if sizes else "")])


def _take_paragraph(nodes: list[Node], index: int) -> Paragraph | None:
    if nodes and isinstance(paragraph := nodes[index], Paragraph):
        del nodes[index]
        return paragraph
    return None


def _with_anchors(nodes: list[Node]) -> list[Node]:
    """Give the name of each anchor to the block below it, if that is something that a reference can name."""
    kept: list[Node] = []
    for node in nodes:
        while kept and isinstance(anchor := kept[-1], Anchor):
            if isinstance(node, Heading | Admonition):
                node.names.append(anchor.name)
            elif isinstance(node, CodeBlock) and node.info == "math" and node.lines:
                node.lines[0] = f"\\label{{{anchor.name}}}{node.lines[0]}"
            elif isinstance(node, Paragraph) and node.lines[0].startswith("$$"):
                node.lines[0] = f"$$\\label{{{anchor.name}}}{node.lines[0][2:]}"
            else:
                break
            kept.pop()
        kept.append(node)
    return kept
