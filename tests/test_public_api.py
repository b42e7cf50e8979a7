"""The public names and signatures are a promise. Run this file to add the new ones to the snapshot."""

import dataclasses
import enum
import inspect
from importlib import import_module
from pathlib import Path

import pytest
from pydantic import BaseModel

import turnplan
from turnplan.domain import MissingExtra

SNAPSHOT = Path(__file__).with_name("public_api.txt")
ADAPTERS = ["embeddings", "langchain", "llm", "otel", "temporal", "testing", "tools", "web"]
MODULES = [
    "turnplan",
    "turnplan.domain",
    "turnplan.ports",
    *(f"turnplan.adapters.{name}" for name in ADAPTERS),
]
# No promise is made of these. They are fields of stored models, which pydantic allows no underscore.
INTERNAL = {
    "DialogueState": ["briefing", "closures", "interjection", "is_unclaimed", "spent", "untold", "wishes"],
    "Handoff": ["attended_at", "taken"],
    "KnowledgeTurnPlan": ["section"],
}


def signature(function):
    """Names, kinds and plain defaults. Annotations print differently on each Python."""
    found = inspect.signature(function)
    parameters = [
        p.replace(annotation=p.empty, default=p.default if is_plain(p.default) else ...)
        for p in found.parameters.values()
        if p.name not in ("self", "cls")
    ]
    return str(inspect.Signature(parameters)).replace("Ellipsis", "...")


def is_plain(default):
    return default is inspect.Parameter.empty or isinstance(default, bool | int | float | str | None)


def members(kind):
    if issubclass(kind, enum.Enum):
        yield from (f".{member.name} = {member.value!r}" for member in kind)
    elif issubclass(kind, BaseModel):
        yield from (f".{name}" for name in kind.model_fields)
    elif inspect.isfunction(kind.__init__) and not getattr(kind, "_is_protocol", False):
        yield signature(kind.__init__)
    fields = {field.name for field in dataclasses.fields(kind)} if dataclasses.is_dataclass(kind) else ()
    ours = [base for base in kind.__mro__ if base.__module__.startswith("turnplan")]
    for name in sorted(
        {name for base in ours for name in vars(base) if not name.startswith(("_", "model_"))}
    ):
        value = inspect.getattr_static(kind, name)
        if inspect.isfunction(value) or isinstance(value, classmethod | staticmethod):
            yield f".{name}{signature(getattr(kind, name))}"
        elif name not in fields and not isinstance(value, enum.Enum):
            yield f".{name}"


def describe(module_name):
    module = import_module(module_name)
    for name in sorted(module.__all__):
        value, title = getattr(module, name), f"{module_name}:{name}"
        if inspect.isfunction(value):
            yield title + signature(value)
            continue
        yield title
        if inspect.isclass(value) and (module is turnplan or name not in turnplan.__all__):
            internal = {f".{each}" for each in INTERNAL.get(name, ())}
            yield from (title + each for each in members(value) if each.partition("(")[0] not in internal)


@pytest.mark.parametrize("module", MODULES)
def test_the_public_names_and_signatures_match_the_snapshot(module):
    promised = [
        line for line in SNAPSHOT.read_text(encoding="utf-8").splitlines() if line.startswith(f"{module}:")
    ]
    try:
        offered = list(describe(module))
    except MissingExtra as error:
        pytest.skip(str(error))
    assert [line for line in offered if line not in promised] == []
    assert [line for line in promised if not any(keeps(now, line) for now in offered)] == []


def keeps(now, promised):
    """A signature may gain optional parameters at its end."""
    added = now.removeprefix(promised.removesuffix(")") + ", ")
    return now == promised or (added != now and all("=" in each or each == "*" for each in added.split(", ")))


def test_completion_shows_the_public_names():
    assert dir(turnplan) == sorted(turnplan.__all__)
    assert dir(turnplan.domain) == sorted(turnplan.domain.__all__)


if __name__ == "__main__":
    lines = SNAPSHOT.read_text(encoding="utf-8").splitlines()
    offered = [line for module in MODULES for line in describe(module)]
    for before, line in zip([None, *offered], offered, strict=False):
        if line not in lines:
            lines.insert(lines.index(before) + 1 if before else 0, line)
    SNAPSHOT.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
