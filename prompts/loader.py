"""Find, check and render prompt templates."""

from collections.abc import Mapping
from functools import cache, lru_cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from ..domain.errors import SetupError
from .filters import FILTERS

if TYPE_CHECKING:
    from jinja2 import Environment, Template

_BUILT_IN = Path(__file__).parent
_SUFFIX = ".jinja2"


class Prompts:
    """The built-in templates, less those that are replaced.

    `replacements` maps names such as `planning/turn_plan_v1` to template text, or is a folder that holds
    them as `planning/turn_plan_v1.jinja2`. A variable's value is inserted as it is, and never rendered.
    """

    def __init__(self, replacements: Mapping[str, str] | str | PathLike[str] | None = None) -> None:
        if isinstance(replacements, str | PathLike):
            replacements = _read_folder(Path(replacements))
        self._replacements = dict(replacements or {})
        self._templates: dict[str, Template] = {}
        for name in self._replacements:
            if name not in self.names():
                raise _unknown(name)
            self._template(name)

    def replacing(self, replacements: Mapping[str, str]) -> "Prompts":
        """These prompts, with some more of them replaced."""
        return Prompts({**self._replacements, **replacements})

    @staticmethod
    def names() -> list[str]:
        return sorted(_files(_BUILT_IN))

    def source(self, name: str) -> str:
        if name in self._replacements:
            return self._replacements[name]
        try:
            return (_BUILT_IN / f"{name}{_SUFFIX}").read_text(encoding="utf-8")
        except FileNotFoundError:
            raise _unknown(name) from None

    def variables(self, name: str) -> set[str]:
        """The variables that a template uses."""
        from jinja2.meta import find_undeclared_variables

        return find_undeclared_variables(_environment().parse(self.source(name)))

    def render(self, name: str, /, **variables: object) -> str:
        from jinja2 import TemplateError

        try:
            return self._template(name).render(variables)
        except TemplateError as error:
            given = ", ".join(sorted(variables)) or "no variables"
            raise SetupError(f"The prompt {name!r} failed: {error}. It is given {given}.") from error

    def _template(self, name: str) -> "Template":
        if name not in self._templates:
            from jinja2 import TemplateSyntaxError

            try:
                self._templates[name] = _compiled(self.source(name))
            except TemplateSyntaxError as error:
                raise SetupError(f"The prompt {name!r}, line {error.lineno}: {error.message}") from error
        return self._templates[name]


PromptsLike: TypeAlias = Prompts | Mapping[str, str] | str | PathLike[str]


def as_prompts(prompts: PromptsLike | None) -> Prompts:
    return prompts if isinstance(prompts, Prompts) else Prompts(prompts)


@lru_cache(maxsize=256)
def _compiled(source: str) -> "Template":
    """Shared, since a service may make an agent, and so its prompts, for each request."""
    return _environment().from_string(source)


@cache
def _environment() -> "Environment":
    # Imported late: an agent with native function calling never renders a template.
    from jinja2 import StrictUndefined
    from jinja2.sandbox import SandboxedEnvironment

    environment = SandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= FILTERS
    return environment


def _files(folder: Path) -> dict[str, Path]:
    paths = folder.rglob(f"*{_SUFFIX}")
    return {path.relative_to(folder).as_posix().removesuffix(_SUFFIX): path for path in paths}


def _read_folder(folder: Path) -> dict[str, str]:
    if not folder.is_dir():
        raise SetupError(f"There is no folder of prompts at {folder}.")
    texts: dict[str, str] = {}
    for name, path in _files(folder).items():
        try:
            texts[name] = path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError as error:
            raise SetupError(f"{path} is not UTF-8 (byte {error.start}). Save it as UTF-8.") from error
    return texts


def _unknown(name: str) -> SetupError:
    return SetupError(f"No prompt is named {name!r}. The prompts are: {', '.join(Prompts.names())}.")
