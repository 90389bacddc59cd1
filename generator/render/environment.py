"""Jinja, set up so that a mistake in a template is reported at its line."""

import re
import traceback
from collections.abc import Mapping, Sequence
from contextlib import suppress

from jinja2 import (
    BytecodeCache,
    Environment,
    FunctionLoader,
    StrictUndefined,
    TemplateNotFound,
    TemplateSyntaxError,
)
from jinja2.bccache import Bucket

from ..cache import Cache, digest
from ..errors import BuildError, did_you_mean
from ..theme_files import ORIGINAL, Sources, problem
from ..versions import environment_digest


class Templates:
    def __init__(self, sources: Sources, cache: Cache, shared: Mapping[str, object]) -> None:
        self._sources = sources
        self._environment = Environment(
            loader=FunctionLoader(self._load),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
            bytecode_cache=_CompiledTemplates(cache),
        )
        self._environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
        self._environment.globals.update(shared)

    def compile(self, patterns: Sequence[str]) -> None:
        for name in filter(re.compile(rf"(?:{'|'.join(patterns)})\.html").fullmatch, self._sources.theme):
            with suppress(TemplateSyntaxError):  # `render` reports it
                self._environment.get_template(name)

    def render(self, name: str, /, **context: object) -> str:
        try:
            return self._environment.get_template(name).render(context)
        except TemplateSyntaxError as error:
            what = f"this is not valid Jinja ({error.message})"
            raise problem(error.name or name, error.lineno, what, "mend the tag") from None
        except BuildError:
            raise
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            own = [frame for frame in frames if frame.filename in self._sources.project]
            if not own:
                raise
            raise problem(own[-1].filename, own[-1].lineno or 1, *self._explain(error, own[-1].filename)) from None

    def _load(self, name: str) -> tuple[str, str, None] | None:
        text = self._sources.get(name)
        return None if text is None else (text, name, None)

    def _explain(self, error: Exception, template: str) -> tuple[str, str]:
        if isinstance(error, RecursionError):
            return "this template uses itself", f'name the original, "{ORIGINAL}{template}"'
        if isinstance(error, TemplateNotFound):
            known = [*self._sources.project, *(ORIGINAL + name for name in self._sources.theme)]
            return f"there is no template `{error.name}`", did_you_mean(str(error.name), known, "check its name")
        return str(error), "docs/theme.md lists what a template can use"


class _CompiledTemplates(BytecodeCache):
    """Compiling the templates takes longer than rendering a page. Jinja checks each entry against its source."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.bytecode_from_string(self._cache.get(self._key(bucket)) or b"")

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._cache.put(self._key(bucket), bucket.bytecode_to_string())

    def _key(self, bucket: Bucket) -> str:
        return digest("template", bucket.key, environment_digest())
