"""Read a function's description and its parameters' from a Google, NumPy or Sphinx docstring."""

import re
from collections.abc import Collection

_PARAMETERS = "Args|Arguments|Parameters|Params|Keyword Args|参数"
_OTHERS = "Returns?|Yields?|Raises|Examples?|返回"
_SECTION = re.compile(rf"^(?:({_PARAMETERS})|{_OTHERS})(?:[:：] *$|\n-{{3,}}$)|^(?=:\w)", re.MULTILINE)
_SPHINX = re.compile(r":param (?:[^:\n]+ )?(\w+):(.*(?:\n +\S.*)*)")
_ENTRY = re.compile(r"^( *)(\w+)(?: *\([^)\n]*\))?(?: *[:：](.*))?((?:\n\1 +\S.*)*)$", re.MULTILINE)


def read_docstring(docstring: str, names: Collection[str]) -> tuple[str, dict[str, str]]:
    """The text before the first section, and the description of each parameter in `names` that has one."""
    sections = list(_SECTION.finditer(docstring))
    starts = [section.start() for section in sections] + [len(docstring)]
    found: dict[str, str] = dict(_SPHINX.findall(docstring))
    for section, end in zip(sections, starts[1:], strict=True):
        if section[1]:
            is_numpy = section[0].endswith("-")  # There the first line holds the type.
            for _, name, first, rest in _ENTRY.findall(docstring[section.end() : end]):
                found[name] = rest if is_numpy else first + rest
    described = {name: " ".join(text.split()) for name, text in found.items() if name in names and text}
    return docstring[: starts[0]].strip(), described
