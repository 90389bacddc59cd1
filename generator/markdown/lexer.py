"""Finding the formulas, live values, code and other tokens of a paragraph, in one pass."""

import re
from bisect import bisect_left
from collections import defaultdict
from html import unescape

from ..model import Expression
from .delimiters import display_formula, expression_end, inline_formula
from .diagnostics import Diagnostics
from .raw_html import COMMENT, HIDDEN_HTML, TAG, VERBATIM_TAGS
from .tokens import (
    Autolink,
    CodeSpan,
    Escaped,
    FootnoteMark,
    Formula,
    LinkTarget,
    LiveValue,
    RawHtml,
    Token,
    placeholder,
    without_placeholders,
)

_OPENER = re.compile(r"\\[!-/:-@\[-`{-~\n]|``*|\$\$?|\{\{|<|\[|\]|://")
_VAL = re.compile(r"\\val\s*\{|\\.|%.*")
_FOOTNOTE_MARK = re.compile(r"\[\^([^\s\[\]]++)\](?!\()")
_AUTOLINK = re.compile(r"<(?:([A-Za-z][A-Za-z0-9+.-]++:[^\s<>]*+)|([^\s<>@]++@[\w.-]++))>")
_HIDDEN = re.compile(r"<!--|<\?|<!\[CDATA\[|<![A-Za-z]")
_SCHEME = re.compile(r"\bhttps?$")
_BARE_ADDRESS = re.compile(r"""(?:[^\s<>()\[\]{}|`"]|\([^\s<>()]*+\))++""")
_TITLE = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|\((?:[^()\\]|\\.)*+\)(?=\Z)"""
_WORD = r"(?:[^\s()\\]|\\.|\((?:[^()\n]|\([^()\n]*+\))*+\))++"
_TARGET = re.compile(
    rf"""\s*+(?:<([^<>\n]*+)>|({_WORD}(?: ++(?!["']|\([^()]*+\)\Z){_WORD})*+))?(?:\s++({_TITLE}))?\s*+"""
)
_BACKSLASH = re.compile(r"\\([!-/:-@\[-`{-~])")
_ENTITY = re.compile(r"&#?\w+;")


class Lexer:
    """Gathers the tokens and expressions of any number of texts."""

    def __init__(self, diagnostics: Diagnostics | None = None, live: bool = True) -> None:
        self.diagnostics = diagnostics or Diagnostics()
        self.live = live  # if not, braces are only text
        self.tokens: list[Token] = []
        self.expressions: list[Expression] = []
        self.typed: list[str] = []  # each expression with its braces
        self.blocks_above = 0

    def lex(self, text: str, line: int, *, html: bool = True, row: bool = False) -> str:
        """`text` with a placeholder for each token. Without `html`, tags are left as text. A `row` is of a table."""
        return _Scan(self, text, line, html, row).run()

    def lex_caption(self, markdown: str, line: int) -> list[str]:
        """Lex each paragraph of a caption or a title, in which raw HTML stays text."""
        text = "\n".join(row.strip() for row in without_placeholders(markdown).strip().splitlines())
        return [self.lex(paragraph, line, html=False) for paragraph in re.split("\n\n+", text)]

    def unclosed_opener(self, text: str) -> str:
        scan = _Scan(self, text, 1, html=True, row=False)
        scan.run()
        return scan.unclosed

    def keep(self, token: Token) -> str:
        self.tokens.append(token)
        return placeholder(len(self.tokens) - 1)

    def expression(self, typed: str, source: str, line: int) -> int:
        self.typed.append(typed)
        if not source.strip():
            self.diagnostics.error(line, "this live value is empty", "put a Python expression between the braces")
        self.expressions.append(Expression(line, source.replace("\n", " ").strip(), self.blocks_above))
        return len(self.expressions) - 1

    def formula(self, tex: str, line: int, display: bool) -> Formula:
        parts, done, position, here = [], 0, 0, line
        while self.live and (token := _VAL.search(tex, position)):
            position = token.end()
            if not token[0].startswith("\\val"):
                continue
            here += tex.count("\n", done, token.start())
            if (end := expression_end(tex, position, "}")) is None:
                self.diagnostics.error(here, "this `\\val{` is not closed", "end it with `}`")
                break
            breaks = tex.count("\n", token.start(), end)
            value = placeholder(self.expression(tex[token.start() : end + 1], tex[position:end], here))
            parts += [tex[done : token.start()], f"{{\\text{{{value}}}}}", "\n" * breaks]
            done = position = end + 1
            here += breaks
        return Formula(line, "".join(parts) + tex[done:], display)


def read_target(text: str, start: int, line: int) -> LinkTarget:
    found = _TARGET.match(text, start)
    assert found, "every part of the pattern is optional"
    address, title = (
        _ENTITY.sub(lambda entity: unescape(entity[0]), _BACKSLASH.sub(r"\1", part))
        for part in (found[1] or found[2] or "", (found[3] or "")[1:-1])
    )
    return LinkTarget(line, found[0], address, title)


def find_expressions(markdown: str) -> tuple[str, ...]:
    """The sources of the live values in a caption, in order."""
    lexer = Lexer()
    lexer.lex_caption(markdown, 1)
    return tuple(expression.source for expression in lexer.expressions)


def without_comments(markdown: str) -> str:
    """Text whose other HTML is to stay text. A comment in a code span is code."""
    return re.sub(r"(`++).*?\1|<!--.*?-->", lambda found: found[0] if found[1] else "", markdown, flags=re.DOTALL)


def without_live_values(markdown: str) -> str:
    """A heading as other pages can show it."""
    lexer = Lexer()
    lexer.lex(markdown, 1, html=False)
    for typed in dict.fromkeys(lexer.typed):
        markdown = markdown.replace(typed, "…")
    return markdown


class _Scan:
    """One text. Each handler gets the span of an opener, and returns where to go on from."""

    def __init__(self, lexer: Lexer, text: str, line: int, html: bool, row: bool) -> None:
        self.lexer, self.text, self.line, self.html, self.row = lexer, text, line, html, row
        self.parts: list[str] = []
        self.done = 0  # the text before this is in `parts`
        self.brackets = 0
        self.in_html_link = False
        self.unclosed = ""
        self.backticks: dict[int, list[int]] = defaultdict(list)  # where the runs of each length start
        self.absent: set[str] = set()  # closers that the rest of the text lacks, so none is sought twice

    def run(self) -> str:
        position = counted = 0
        while opener := _OPENER.search(self.text, position):
            self.line += self.text.count("\n", counted, opener.start())
            counted = opener.start()
            position = self._HANDLERS[opener[0][0]](self, opener.start(), opener.end())
        return "".join(self.parts) + self.text[self.done :]

    def _replace(self, start: int, end: int, token: Token) -> int:
        self.parts += [self.text[self.done : start], self.lexer.keep(token)]
        self.done = end
        return end

    def _give_up(self, opener: str, fix: str) -> int:
        self.unclosed = self.unclosed or opener
        self.lexer.diagnostics.error(self.line, f"this `{opener}` is not closed", fix)
        return len(self.text)

    def _cell(self, start: int, end: int) -> str:
        return self.text[start:end].replace("\\|", "|") if self.row else self.text[start:end]

    def _escape(self, start: int, end: int) -> int:
        return self._replace(start, end, Escaped(self.line, self.text[end - 1]))

    def _code(self, start: int, end: int) -> int:
        if not self.backticks:
            for run in re.finditer("`+", self.text):
                self.backticks[len(run[0])].append(run.start())
        closers = self.backticks[end - start]
        if (index := bisect_left(closers, end)) == len(closers):
            return end
        code = self._cell(end, closers[index]).replace("\n", " ")
        if code.strip(" ") and code[0] == code[-1] == " ":
            code = code[1:-1]
        return self._replace(start, closers[index] + end - start, CodeSpan(self.line, code))

    def _maths(self, start: int, end: int) -> int:
        display = end - start == 2
        if found := (display_formula if display else inline_formula)(self.text, start):
            return self._replace(start, found[1], self.lexer.formula(found[0], self.line, display))
        if display:
            return self._give_up("$$", "end it with `$$` before the next blank line, or write `\\$` for a dollar sign")
        return end

    def _live(self, start: int, end: int) -> int:
        if not self.lexer.live:
            return end
        if (last := expression_end(self.text, end, "}}")) is None:
            return self._give_up("{{", "end it with `}}`, or write `\\{{` for the braces themselves")
        expression = self.lexer.expression(self.text[start : last + 2], self._cell(end, last), self.line)
        return self._replace(start, last + 2, LiveValue(self.line, expression))

    def _angle(self, start: int, end: int) -> int:
        if link := _AUTOLINK.match(self.text, start):
            return self._replace(start, link.end(), Autolink(self.line, link[0][1:-1], link[1] or f"mailto:{link[2]}"))
        if not self.html:
            return end
        if hidden := _HIDDEN.match(self.text, start):
            if closer := self._find(re.escape(HIDDEN_HTML.get(hidden[0], ">")), start + 2):
                return self._replace(start, closer.end(), RawHtml(self.line, ""))
            if hidden[0] == "<!--":
                self.unclosed = self.unclosed or hidden[0]
        if not (tag := TAG.match(self.text, start)):
            return end
        name, end = tag[2].lower(), tag.end()
        if name == "a":
            self.in_html_link = not tag[1]
        if not tag[1] and name in f"{VERBATIM_TAGS}|code".split("|") and (closer := self._find(f"</{name}", end)):
            end = closer.start()
        content = self.text[tag.end() : end]
        content = COMMENT.sub("", content) if name in ("pre", "code") else content
        return self._replace(start, end, RawHtml(self.line, tag[0], content))

    def _find(self, closer: str, start: int) -> re.Match[str] | None:
        found = None if closer in self.absent else re.compile(closer, re.IGNORECASE).search(self.text, start)
        if not found:
            self.absent.add(closer)
        return found

    def _open_bracket(self, start: int, end: int) -> int:
        if mark := _FOOTNOTE_MARK.match(self.text, start):
            return self._replace(start, mark.end(), FootnoteMark(self.line, mark[1]))
        self.brackets += 1
        return end

    def _close_bracket(self, start: int, end: int) -> int:
        opened, self.brackets = self.brackets, max(0, self.brackets - 1)
        if not opened or not self.text.startswith("(", end):
            return end
        target = read_target(self.text, end + 1, self.line)
        last = end + 1 + len(target.typed)
        return self._replace(end + 1, last, target) if self.text.startswith(")", last) else end

    def _bare_address(self, start: int, end: int) -> int:
        scheme = _SCHEME.search(self.text, max(self.done, start - 5), start)
        if self.brackets or self.in_html_link or not scheme or not (rest := _BARE_ADDRESS.match(self.text, end)):
            return end
        address = scheme[0] + "://" + rest[0].rstrip(".,:;!?*_~'")
        return self._replace(scheme.start(), scheme.start() + len(address), Autolink(self.line, address, address))

    _HANDLERS = {  # noqa: RUF012
        "\\": _escape,
        "`": _code,
        "$": _maths,
        "{": _live,
        "<": _angle,
        "[": _open_bracket,
        "]": _close_bracket,
        ":": _bare_address,
    }
