"""What all the text of one page shares while it is typeset."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from ..model import ControlView
from .body import Link
from .footnotes import Footnotes
from .markup import Markup, References
from .maths import Maths
from .numbering import Numbering
from .problems import Problems


@dataclass
class Context:
    markup: Markup
    maths: Maths
    problems: Problems
    numbering: Numbering
    footnotes: Footnotes
    link: Callable[[str], str] = str
    controls: Mapping[str, ControlView] = field(default_factory=dict)
    references: References = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)
    empty_links: list[Link] = field(default_factory=list)

    def address(self, link: Link) -> str:
        """What to write for a link, which is kept to be checked."""
        self.links.append(link)
        return self.link(link.target)
