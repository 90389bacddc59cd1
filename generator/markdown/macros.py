"""Expansion of TeX macros.

math-core can expand them too, but it counts expansions and not their size, so two macros that double each other's
argument exhaust the memory. It is therefore only given TeX with no definitions left in it.
"""

import re
from collections.abc import Callable, Mapping
from typing import Self

from msgspec import Struct

# math-core recurses on each token at worst.
LONGEST_FORMULA = 10_000
_MOST_EXPANSIONS = 5_000

_COMMAND = re.compile(r"\\(?:[A-Za-z]+|.)", re.DOTALL)
_TOKEN = re.compile(r"\s*(\\(?:[A-Za-z]+|.)|[^\s}])", re.DOTALL)
_BRACKET = re.compile(r"\\.|[{}\]]", re.DOTALL)
_PARAMETER = re.compile(r"\\.|#([#1-9])")
_ENDS_IN_COMMAND = re.compile(r"\\[A-Za-z]+\Z")


class MathsError(Exception):
    def __init__(self, what: str, fix: str = "correct the TeX", lines_down: int = 0) -> None:
        super().__init__(what, fix, lines_down)
        self.what, self.fix, self.lines_down = what, fix, lines_down


class Stream:
    """TeX as it is read from left to right. A command takes its arguments from here."""

    def __init__(self, tex: str) -> None:
        self.tex, self.position = tex, 0
        self.output: list[str] = []  # what is not read again
        self.command = ""  # the one being expanded

    def expand(self, commands: Mapping[str, Callable[[Self], str]]) -> str:
        """Replace each of `commands` until none is left. Line breaks are kept, so that errors can be located."""
        if commands.keys().isdisjoint(_COMMAND.findall(self.tex)):
            return self.tex
        written = expansions = 0
        while found := _COMMAND.search(self.tex, self.position):
            self.position = found.end()
            if not (command := commands.get(found[0])):
                continue
            first, self.command = len(self.output), found[0]
            self.emit(self.tex[: found.start()])
            replacement = _closed(command(self))
            kept = "".join(self.output[first + 1 :]) + replacement
            breaks = self.tex.count("\n", found.start(), self.position) - kept.count("\n")
            self.tex, self.position = replacement + "\n" * breaks + self.tex[self.position :], 0
            written += sum(map(len, self.output[first:]))
            expansions += 1
            if expansions > _MOST_EXPANSIONS or written + len(self.tex) > 2 * LONGEST_FORMULA:
                fix = "see that no command is defined in terms of itself, even through another"
                raise self.error(f"`{found[0]}` expands without end, or past {2 * LONGEST_FORMULA:,} characters", fix)
        return "".join(self.output) + self.tex

    def take(self, pattern: str) -> str | None:
        """Pass over spaces and `pattern`, if that comes next, and return its last group or else all of it."""
        found = re.compile(rf"\s*({pattern})").match(self.tex, self.position)
        if not found:
            return None
        self.position = found.end()
        return found.groups()[-1]

    def argument(self) -> str:
        if not (token := _TOKEN.match(self.tex, self.position)):
            raise self.error(f"`{self.command}` lacks an argument")
        self.position = token.end()
        return self._up_to("}") if token[1] == "{" else token[1]

    def optional(self) -> str | None:
        return self._up_to("]") if self.take(r"\[") else None

    def emit(self, tex: str) -> None:
        self.output.append(_closed(tex))

    def error(self, what: str, fix: str = "correct the TeX") -> MathsError:
        return MathsError(f"in maths, {what}", fix, "".join(self.output).count("\n"))

    def _up_to(self, closer: str) -> str:
        depth, start = 0, self.position
        for token in _BRACKET.finditer(self.tex, start):
            if token[0] == closer and depth == 0:
                self.position = token.end()
                return self.tex[start : token.start()]
            depth += (token[0] == "{") - (token[0] == "}")
        raise self.error(f"an argument of `{self.command}` is not closed", f"end it with `{closer}`")


Command = Callable[[Stream], str]  # returns the TeX that takes its place, which is read again


class Macro(Struct, frozen=True):
    body: str
    parameters: int = 0
    default: str | None = None  # if set, the first argument is optional

    @classmethod
    def of(cls, body: str) -> "Macro":
        """A macro that takes as many arguments as its body uses."""
        return cls(body, max((int(n) for n in _PARAMETER.findall(body) if n.isdigit()), default=0))

    def __call__(self, stream: Stream) -> str:
        arguments = []
        if self.default is not None:
            arguments.append(self.default if (given := stream.optional()) is None else given)
        arguments += [stream.argument() for _ in range(self.parameters - len(arguments))]
        expanded, done = "", 0
        for found in _PARAMETER.finditer(self.body):
            if found[1] and len(expanded) <= LONGEST_FORMULA:
                if found[1] != "#" and int(found[1]) > len(arguments):
                    raise stream.error(f"`{stream.command}` uses `{found[0]}`, which it does not take")
                expanded += _closed(self.body[done : found.start()])
                expanded += "#" if found[1] == "#" else _closed(arguments[int(found[1]) - 1])
                done = found.end()
        return expanded + self.body[done:]


class Macros:
    """The author's commands. One that a formula defines is known to the formulas after it."""

    def __init__(self, macros: Mapping[str, str]) -> None:
        self._commands: dict[str, Command] = {
            **dict.fromkeys([r"\newcommand", r"\renewcommand", r"\providecommand"], self._new_command),
            **dict.fromkeys([r"\def", r"\gdef", r"\edef", r"\xdef"], self._def),
            r"\global": Macro(""),
            r"\let": self._let,
            r"\DeclareMathOperator": self._operator,
            r"\DeclarePairedDelimiter": self._delimiters,
            **{f"\\{name}": Macro.of(_one_line(body)) for name, body in macros.items()},
        }

    def expand(self, tex: str) -> str:
        return Stream(tex).expand(self._commands)

    def _new_command(self, stream: Stream) -> str:
        stream.take(r"\*")
        name, count, default = _name(stream), (stream.optional() or "0").strip(), stream.optional()
        if not re.fullmatch("[0-9]", count):
            raise stream.error(f"`{name}` cannot take `{count}` arguments", "write a number from 0 to 9")
        macro = Macro(_one_line(stream.argument()), int(count), default)
        if stream.command != r"\providecommand" or name not in self._commands:
            self._commands[name] = macro
        return ""

    def _def(self, stream: Stream) -> str:
        name, parameters = _name(stream), stream.take(r"(?:#[1-9]\s*)*(?=\{)")
        if parameters is None:
            raise stream.error(f"the parameters of `{name}` cannot be read", "write them as `#1#2`, before the `{`")
        self._commands[name] = Macro(_one_line(stream.argument()), parameters.count("#"))
        return ""

    def _let(self, stream: Stream) -> str:
        name = _name(stream)
        stream.take("=")
        meaning = stream.argument()
        if len(_TOKEN.findall(meaning)) != 1:
            raise stream.error(f"`\\let` gives `{name}` more than one token", "use `\\newcommand`")

        def original(stream: Stream) -> str:
            stream.emit(meaning)  # not read again, as the name may have a new meaning by then
            return ""

        self._commands[name] = self._commands.get(meaning, original)
        return ""

    def _operator(self, stream: Stream) -> str:
        star, name = stream.take(r"\*") or "", _name(stream)
        self._commands[name] = Macro(f"\\operatorname{star}{{{_one_line(stream.argument())}}}")
        return ""

    def _delimiters(self, stream: Stream) -> str:
        name, left, right = _name(stream), stream.argument(), stream.argument()

        def delimited(stream: Stream) -> str:
            stream.take(r"\*")
            stream.optional()
            return f"\\left{left} {stream.argument()} \\right{right}"

        self._commands[name] = delimited
        return ""


def _name(stream: Stream) -> str:
    if not _COMMAND.fullmatch(name := stream.argument().strip()):
        raise stream.error(f"`{name}` cannot be the name of a command", "write a backslash and letters")
    return name


def _one_line(tex: str) -> str:
    return tex.replace("\n", " ")


def _closed(tex: str) -> str:
    """TeX whose last command cannot run into the letters that follow it."""
    return f"{tex} " if tex[-1:].isalpha() and _ENDS_IN_COMMAND.search(tex, max(0, tex.rfind("\\"))) else tex
