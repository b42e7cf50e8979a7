"""Read a function's description and its parameters' from a Google, NumPy or Sphinx docstring."""

import re
from collections.abc import Collection, Iterator

from docstring_parser import DocstringStyle, parse

_PARAMETERS = "Args|Arguments|Parameters|Params|Keyword Args|参数"
_OTHERS = "Returns?|Yields?|Raises|Examples?|返回"
_SECTION = re.compile(
    rf"^(?=(?:{_PARAMETERS}|{_OTHERS})(?:[:：] *$|\n-{{3,}}$)|:\w)|(?=:param )", re.MULTILINE
)
_SPHINX_ENTRY = re.compile(r":param (?:[^:\n]+ )?(\w+:.*(?:\n +\S.*)*)")
_ENTRY = re.compile(r"^( *)(\w.*)((?:\n\1 +\S.*)*)", re.MULTILINE)
# The parser would cut an entry at a colon in its type, and does not know the Chinese colon.
_NAME = re.compile(r"\A(\w+)(?: *\([^)]*\))? *[:：]|\A([^:：]*)：")


def read_docstring(docstring: str, names: Collection[str]) -> tuple[str, dict[str, str]]:
    """The text before the first section, and the description of each parameter in `names` that has one."""
    description, *sections = _SECTION.split(docstring)
    entries = [parse(text, style) for section in sections for text, style in _entries(section)]
    found = {each.arg_name.strip(): each.description for entry in entries for each in entry.params}
    return description.strip(), {name: " ".join(text.split()) for name in names if (text := found.get(name))}


def _entries(section: str) -> Iterator[tuple[str, DocstringStyle]]:
    """Each parameter as a docstring of its own, since the parser gives up on all at one typo."""
    body = section.partition("\n")[2]
    if sphinx := _SPHINX_ENTRY.match(section):
        yield f":param {' '.join(sphinx[1].split())}", DocstringStyle.REST
    for _, first, rest in _ENTRY.findall(body) if re.match(_PARAMETERS, section) else ():
        line = _NAME.sub(r"\1\2:", first)
        if body.startswith("---") or ":" not in line:
            yield f"Parameters\n----------\n{line.partition('(')[0]}{rest}", DocstringStyle.NUMPYDOC
        else:
            yield f"\nArgs:\n {' '.join((line + rest).split())}", DocstringStyle.GOOGLE
