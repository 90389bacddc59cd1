"""Code blocks, coloured by Pygments."""

from functools import cache
from html import escape

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Generic, Keyword, Name, Number, Operator, String, _TokenType
from pygments.util import ClassNotFound

# Pygments' own short class names, for the few kinds of token that the theme colours. The first match counts.
_CLASSES = (
    (Comment, "c"),
    (Keyword, "k"),
    (Operator.Word, "k"),
    (Name.Tag, "k"),
    (String, "s"),
    (Number, "m"),
    (Name.Function, "nf"),
    (Name.Class, "nf"),
    (Name.Decorator, "nf"),
    (Name.Attribute, "nf"),
    (Name.Builtin, "nb"),
    (Generic.Inserted, "gi"),
    (Generic.Deleted, "gd"),
)


def highlighted(code: str, language: str) -> str:
    if lexer := _lexer(language):
        html = "".join(_span(kind) % escape(text, quote=False) for kind, text in lexer.get_tokens(code))
    else:
        html = escape(code, quote=False)
    name = f' class="language-{escape(language)}"' if language else ""
    return f'<pre class="highlight"><code{name}>{html}</code></pre>'


@cache
def _lexer(language: str) -> Lexer | None:
    try:
        return get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return None


@cache
def _span(kind: _TokenType) -> str:
    return next((f'<span class="{name}">%s</span>' for family, name in _CLASSES if kind[: len(family)] == family), "%s")
