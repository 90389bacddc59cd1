"""Finding the formulas, live values, code and other tokens of a paragraph, in one pass."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection
from functools import partial
from html import unescape
from typing import Literal

from msgspec import Struct

from ..errors import UsageError
from ..model import Expression
from .attributes import ATTRIBUTES, read_attributes
from .delimiters import display_formula, expression_end, inline_formula, is_bracketed_maths
from .diagnostics import Diagnostics
from .foreign import foreign_markup
from .live_attributes import with_placeholders
from .raw_html import COMMENT, HIDDEN_HTML, TAG, VERBATIM_TAGS
from .references import COMMAND, KEY, bracketed_citation, latex_command, myst_role
from .tokens import (
    Autolink,
    Citation,
    Cite,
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

_OPENER = re.compile(r"\\[!-~\n]|``*|\$\$?|\{\{|\{[a-z][\w:-]*+\}`|<|\[|\]|://|@|\.(?<=www\.)")
_ENVIRONMENT = re.compile(
    r"\\begin *(\{(?:(?:align|alignat|flalign|gather)(?:ed)?|equation|eqnarray|multline|displaymath|subequations"
    r"|split|array|cases|[pbBvV]?matrix)\*?\})"
)
_DEFINITIONS = re.compile(
    r"(?:\\(?:(?:re)?newcommand|providecommand|def|DeclareMathOperator)\*? *[\\{].*\}(?:\s*+%.*)*+\s*+)++"
)
_EQUATION_NAME = re.compile(rf" *\(([^\W\d][^\s()]*)\)(?= *(?:\n|$))|\s*({ATTRIBUTES.pattern})")
_BOOKDOWN_LABEL = re.compile(r"\(\\#(eq:[\w/-]+)\)")
_SHORTCODE = re.compile(r"\{\{[<%][^{}]*[>%]\}\}")
_ROLE = re.compile(r"\{([\w:-]+)\}`([^`]+)`")
_INLINE_CELL = re.compile(r"(?:\{(?:python|r|julia)\}|r) +\w")
_BRACKETED = re.compile(r"\[((?:[^\[\]`{]|\{(?!\{))*+)\](?![(\[{])")
_MENTION = re.compile(rf"(?<![^\W_])(?<![/@])@({KEY})(?: \[((?:pp?\.|ch|sec|§|[0-9])[^\[\]@]*)\](?![(\[]))?")
_MAILBOX = re.compile(r"(?<![\w.+/:-])[A-Za-z0-9][\w.+-]*$", re.ASCII)
_MAIL_HOST = re.compile(r"(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,}(?![A-Za-z0-9(]|:\w)")
# A target may hold spaces if it looks like a file or an address. Otherwise `[0, 1](both ends)` would be a link.
_ADDRESS = re.compile(r"[A-Za-z]+:\S|[#/]|\.\.?/|.*(?:/|\.[A-Za-z]\w{1,5}(?:[#?].*)?)$", re.DOTALL)
_VAL = re.compile(r"\\val\s*\{|\\.|%.*")
_FOOTNOTE_MARK = re.compile(r"\[\^([^\s\[\]]++)\](?!\()")
_AUTOLINK = re.compile(r"<(?:([A-Za-z][A-Za-z0-9+.-]++:[^\s<>]*+)|([^\s<>@]++@[\w.-]++))>")
_HIDDEN = re.compile(r"<!--|<\?|<!\[CDATA\[|<![A-Za-z]")
_SCHEME = re.compile(r"\bhttps?$|(?<![\w./@-])www$")
_BARE_ADDRESS = re.compile(r"""(?:[^\s<>()\[\]{}|`"]|\([^\s<>()]*+\))++""")
_TITLE = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|\((?:[^()\\]|\\.)*+\)(?=\Z)"""
_WORD = r"(?:[^\s()\\]|\\.|\((?:[^()\n]|\([^()\n]*+\))*+\))++"
_TARGET = re.compile(
    rf"""\s*+(?:<([^<>\n]*+)>|({_WORD}(?: ++(?!["']|\([^()]*+\)\Z){_WORD})*+))?(?:\s++({_TITLE}))?\s*+"""
)
_BACKSLASH = re.compile(r"\\([!-/:-@\[-`{-~])")
_ENTITY = re.compile(r"&#?\w+;")


class Habits(Struct, frozen=True):
    """What the rest of a chapter says about how to read a doubtful piece of it."""

    myst: bool = False
    parenthesised_maths: bool = False
    link_labels: Collection[str] = ()
    jupyter: bool = False


class Lexer:
    """Gathers the tokens and expressions of any number of texts."""

    def __init__(self, diagnostics: Diagnostics | None = None, live: bool = True, habits: Habits | None = None) -> None:
        self.habits = habits or Habits()
        self.diagnostics = diagnostics or Diagnostics()
        self.live = live  # if not, braces are only text
        self.tokens: list[Token] = []
        self.expressions: list[Expression] = []
        self.typed: list[str] = []  # each expression with its braces
        self.blocks_above = 0

    def lex(self, text: str, line: int, *, html: bool = True, row: bool = False) -> str:
        """`text` with a placeholder for each token. Without `html`, tags are left as text. A `row` is of a table."""
        lexed = _Scan(self, text, line, html, row).run()
        for lines_down, typed, advice in foreign_markup(lexed, text):
            self.diagnostics.warn(line + lines_down, f"`{typed}` is shown as typed", advice)
        return lexed

    def lex_html(self, html: str, line: int) -> str:
        """Like `lex`, but only tags and comments are found."""
        return _Scan(self, html, line, html=True, row=False).run(re.compile("<"))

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

    def expression(self, typed: str, source: str, line: int, place: Literal["text", "maths", "look"] = "text") -> int:
        self.typed.append(typed)
        if not source.strip():
            self.diagnostics.error(line, "this live value is empty", "put a Python expression between the braces")
        self.expressions.append(Expression(line, source.replace("\n", " ").strip(), self.blocks_above, place))
        return len(self.expressions) - 1

    def formula(self, tex: str, line: int, display: bool) -> Formula:
        parts, done, position, here = [], 0, 0, line
        tex = _BOOKDOWN_LABEL.sub(r"\\label{\1}", tex) if display else tex
        while self.live and (token := _VAL.search(tex, position)):
            position = token.end()
            if not token[0].startswith("\\val"):
                continue
            here += tex.count("\n", done, token.start())
            if (end := expression_end(tex, position, "}")) is None:
                self.diagnostics.error(here, "this `\\val{` is not closed", "end it with `}`")
                break
            breaks = tex.count("\n", token.start(), end)
            value = placeholder(self.expression(tex[token.start() : end + 1], tex[position:end], here, "maths"))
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


def find_expressions(markdown: str) -> tuple[Expression, ...]:
    """The live values in a caption, in order."""
    lexer = Lexer()
    lexer.lex_caption(markdown, 1)
    return tuple(lexer.expressions)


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
        self.brackets: list[int] = []  # where those still open start
        self.next_bracket = -1
        self.in_html_link = self.in_svg_text = False
        self.unclosed = ""
        self.backticks: dict[int, list[int]] = defaultdict(list)  # where the runs of each length start
        self.absent: set[str] = set()  # closers that the rest of the text lacks, so none is sought twice

    def run(self, openers: re.Pattern[str] = _OPENER) -> str:
        position = counted = 0
        while opener := openers.search(self.text, position):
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

    def _warn(self, typed: str, fix: str) -> None:
        self.lexer.diagnostics.warn(self.line, f"`{' '.join(typed.split())[:40]}` is shown as typed", fix)

    def _cell(self, start: int, end: int) -> str:
        return self.text[start:end].replace("\\|", "|") if self.row else self.text[start:end]

    def _backslash(self, start: int, end: int) -> int:
        character = self.text[end - 1]
        if character in "([" and (last := self._bracketed_maths(start, end)):
            return last
        if command := COMMAND.match(self.text, start):
            return self._replace(start, command.end(), latex_command(command, self.line))
        if not character.isalnum():
            return self._replace(start, end, Escaped(self.line, character))
        if environment := _ENVIRONMENT.match(self.text, start):
            if closer := self._find(rf"\\end *{re.escape(environment[1])}", end):
                return self._display(start, closer.end(), self.text[start : closer.end()])
            self.unclosed = self.unclosed or f"\\begin{environment[1]}"
        if self.text[start - 1 : start] in ("", "\n") and (definitions := _DEFINITIONS.match(self.text, start)):
            return self._display(start, definitions.end(), definitions[0])
        return end

    def _bracketed_maths(self, start: int, end: int) -> int | None:
        display = self.text[end - 1] == "["
        # Up to the next opener at most, so that a run of openers is not read again for each.
        closer = self._find(r"(?<!\\)\\[\[\]]" if display else r"(?<!\\)\\[()]", end)
        if not closer and display and not self.text[end : end + 1].strip():
            self.unclosed = self.unclosed or "\\["
        if not closer or closer[0][1] in "([":
            return None
        if not is_bracketed_maths(self.text, start, closer.end(), self.lexer.habits.parenthesised_maths):
            return None
        tex = self.text[end : closer.start()]
        return self._display(start, closer.end(), tex) if display else self._inline(start, closer.end(), tex)

    def _inline(self, start: int, end: int, tex: str) -> int:
        if (command := COMMAND.fullmatch(tex)) and command[1]:
            return self._replace(start, end, latex_command(command, self.line))
        return self._replace(start, end, self.lexer.formula(tex, self.line, display=False))

    def _display(self, start: int, end: int, tex: str) -> int:
        """A name may follow: `$$ (name)` in MyST, and `$$ {#eq-name}` in Quarto."""
        named = _EQUATION_NAME.match(self.text, end)
        if named and (named[2] or self.lexer.habits.myst or self.text.endswith("\n$$", 0, end)):
            name, end = named[1] or read_attributes(named[2]).name, named.end()
            tex = f"\\label{{{name}}}{tex}" if name else tex
        return self._replace(start, end, self.lexer.formula(tex, self.line, display=True))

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
        if _INLINE_CELL.match(code) and (code[0] == "{" or "(" in code):
            self._warn(code, "write a live value as `{{ expression }}`")
        return self._replace(start, closers[index] + end - start, CodeSpan(self.line, code))

    def _maths(self, start: int, end: int) -> int:
        display = end - start == 2
        inline = partial(inline_formula, always=self.lexer.habits.jupyter)
        if found := (display_formula if display else inline)(self.text, start):
            return (self._display if display else self._inline)(start, found[1], found[0])
        if display:
            return self._give_up("$$", "end it with `$$`, or write `\\$` for a dollar sign")
        return end

    def _brace(self, start: int, end: int) -> int:
        if self.text[end - 1] == "`":
            role = _ROLE.match(self.text, start)
            if role and (token := myst_role(role[1], role[2], self.line)):
                return self._replace(start, role.end(), token)
            self._warn(self.text[start : end - 1], "write it in Markdown, or as a live value with `{{ expression }}`")
            return end - 1
        if not self.lexer.live:
            return end
        if shortcode := _SHORTCODE.match(self.text, start):
            self._warn(shortcode[0], "write it in Markdown or HTML, as there are no shortcodes")
            return self._replace(start, shortcode.end(), Escaped(self.line, shortcode[0]))
        if (last := expression_end(self.text, end, "}}")) is None:
            return self._give_up("{{", "end it with `}}`, or write `\\{{` for the braces themselves")
        expression = self.lexer.expression(self.text[start : last + 2], self._cell(end, last), self.line)
        return self._replace(start, last + 2, LiveValue(self.line, expression, self.in_svg_text))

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
        written = self._live_tag(self._cell(start, end), name) if "{{" in tag[0] and self.lexer.live else tag[0]
        if name == "a":
            self.in_html_link = not tag[1]
        if name == "text":
            self.in_svg_text = not (tag[1] or tag[0].endswith("/>"))
        if not tag[1] and name in f"{VERBATIM_TAGS}|code".split("|") and (closer := self._find(f"</{name}", end)):
            end = closer.start()
        content = self.text[tag.end() : end]
        content = COMMENT.sub("", content) if name in ("pre", "code") else content
        return self._replace(start, end, RawHtml(self.line, written, content))

    def _live_tag(self, tag: str, element: str) -> str:
        def lift(typed: str, lines_down: int, is_look: bool) -> str:
            line = self.line + lines_down
            return placeholder(self.lexer.expression(typed, typed[2:-2], line, "look" if is_look else "text"))

        try:
            return with_placeholders(tag, element, lift)
        except UsageError as error:
            self.lexer.diagnostics.error(self.line, error.what, error.fix)
            return tag

    def _find(self, closer: str, start: int) -> re.Match[str] | None:
        found = None if closer in self.absent else re.compile(closer, re.IGNORECASE).search(self.text, start)
        if not found:
            self.absent.add(closer)
        return found

    def _open_bracket(self, start: int, end: int) -> int:
        if mark := _FOOTNOTE_MARK.match(self.text, start):
            return self._replace(start, mark.end(), FootnoteMark(self.line, mark[1]))
        found = _BRACKETED.match(self.text, start)
        if found and "@" in found[1] and "\\val" not in found[1] and self.text[start - 1 : start] != "]":
            is_link = " ".join(found[1].lower().split()) in self.lexer.habits.link_labels
            if not is_link and (citation := bracketed_citation(found[1], self.line)):
                return self._replace(start, found.end(), citation)
        self.brackets.append(start)
        return end

    def _close_bracket(self, start: int, end: int) -> int:
        if not self.brackets:
            return end
        opened = self.brackets.pop()
        if (attributes := ATTRIBUTES.match(self.text, end)) and self.text[opened - 1 : opened] not in ("]", "!"):
            span = self.lexer.keep(LinkTarget(self.line, attributes[0], "", "", is_span=True))
            self.parts += [self.text[self.done : end], f"({span})"]
            self.done = attributes.end()
            return self.done
        if not self.text.startswith("(", end):
            return end
        target = read_target(self.text, end + 1, self.line)
        last = end + 1 + len(target.typed)
        is_address = " " not in target.address or target.typed.lstrip()[0] == "<" or _ADDRESS.match(target.address)
        return self._replace(end + 1, last, target) if is_address and self.text.startswith(")", last) else end

    def _in_link(self, position: int) -> bool:
        """A bracket that nothing closes, as in [0, 1), opens no link."""
        if self.brackets and self.next_bracket < position:
            bracket = self._find(r"[\[\]]", position)
            self.next_bracket = bracket.start() if bracket else len(self.text)
        return self.in_html_link or (bool(self.brackets) and self.text.startswith("]", self.next_bracket))

    def _at_sign(self, start: int, end: int) -> int:
        if self._in_link(end):
            return end
        host = _MAIL_HOST.match(self.text, end)
        if host and (mailbox := _MAILBOX.search(self.text, max(self.done, start - 64), start)):
            address = self.text[mailbox.start() : host.end()]
            return self._replace(mailbox.start(), host.end(), Autolink(self.line, address, f"mailto:{address}"))
        if found := _MENTION.match(self.text, start):
            cite = Cite(found[1], suffix=f", {found[2]}" if found[2] else "")
            return self._replace(start, found.end(), Citation(self.line, (cite,), found[0], True, certain=False))
        return end

    def _bare_address(self, start: int, end: int) -> int:
        scheme = _SCHEME.search(self.text, max(self.done, start - 5), start)
        if not scheme or self._in_link(end) or not (rest := _BARE_ADDRESS.match(self.text, end)):
            return end
        text = self.text[scheme.start() : end] + rest[0].rstrip(".,:;!?*_~'")
        link = Autolink(self.line, text, f"https://{text}" if scheme[0] == "www" else text)
        return self._replace(scheme.start(), scheme.start() + len(text), link)

    _HANDLERS = {  # noqa: RUF012
        "\\": _backslash,
        "`": _code,
        "$": _maths,
        "{": _brace,
        "<": _angle,
        "[": _open_bracket,
        "]": _close_bracket,
        ":": _bare_address,
        ".": _bare_address,
        "@": _at_sign,
    }
