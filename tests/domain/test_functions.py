import datetime
import functools
import socket
from decimal import Decimal
from typing import Annotated

import pytest
from pydantic import BaseModel, Field

from turnplan import Context, SetupError, ToolSpec, tool
from turnplan.domain.docstrings import read_docstring
from turnplan.domain.functions import FunctionTool, spec_of


class Address(BaseModel):
    title: str


def book(day: datetime.date, price: Decimal, /, to: Address, context: Context, json: int = 2):
    """Book a pickup.

    Args:
        day: When to come.
    """


def test_the_schema_comes_from_the_signature_and_leaves_out_the_context():
    spec = spec_of(book)
    assert (spec.name, spec.description) == ("book", "Book a pickup.")
    assert list(spec.parameters["properties"]) == ["day", "price", "to", "json"]
    assert spec.parameters["required"] == ["day", "price", "to"]
    assert spec.parameters["properties"]["day"] == {
        "type": "string",
        "format": "date",
        "description": "When to come.",
    }
    assert spec.parameters["$defs"]["Address"]["properties"] == {"title": {"type": "string"}}


def test_arguments_arrive_as_the_declared_types():
    context = Context(user="ann")
    args, keywords = FunctionTool(book).bind(
        {"day": "2026-03-01", "price": "1.10", "to": {"title": "x"}}, context
    )
    assert args == [datetime.date(2026, 3, 1), Decimal("1.10")]
    assert keywords == {"to": Address(title="x"), "context": context, "json": 2}


def test_a_model_cannot_supply_the_context():
    def anything(context: Context | None = None, **rest): ...

    _, keywords = FunctionTool(anything).bind({"context": "forged", "x": 1}, Context(user="ann"))
    assert keywords == {"context": Context(user="ann"), "x": 1}


def test_field_constraints_reach_the_schema():
    def pick(a: Annotated[int, Field(ge=1)], b: int = Field(3, le=9)): ...

    assert spec_of(pick).parameters["properties"] == {
        "a": {"type": "integer", "minimum": 1},
        "b": {"type": "integer", "maximum": 9, "default": 3},
    }


def test_tool_declares_options_without_changing_the_function():
    def add(a: int, b: int):
        return a + b

    declared = tool(tool(writes=True)(add), name="plus")
    assert declared(1, 2) == 3
    assert (spec_of(declared).name, spec_of(declared).writes) == ("plus", True)
    assert (spec_of(add).name, spec_of(add).writes) == ("add", False)


def test_methods_partials_and_callable_objects_are_tools():
    class Shop:
        @tool(writes=True)
        def cancel(self, order: str): ...

        async def __call__(self, order: str): ...

    assert spec_of(Shop().cancel).writes
    assert FunctionTool(Shop()).is_async
    for candidate in (Shop().cancel, Shop(), functools.partial(Shop.cancel, Shop())):
        assert list(spec_of(candidate).parameters["properties"]) == ["order"]


def test_what_a_partial_has_bound_is_not_offered_to_the_model():
    def search(query: str, api_key: str): ...

    assert list(spec_of(functools.partial(search, api_key="secret")).parameters["properties"]) == ["query"]


@pytest.mark.parametrize("wrap", [lambda d: d, lambda d: {"type": "function", "function": d}])
def test_a_dict_is_a_tool_bare_or_wrapped(wrap):
    schema = {"type": "object", "properties": {"a": {}}}
    assert spec_of(wrap({"name": "f", "description": "d", "parameters": schema})) == ToolSpec(
        "f", "d", schema
    )


def opaque(connection: socket.socket): ...


@pytest.mark.parametrize(
    ("make", "remedy"),
    [
        (lambda: spec_of({"description": "x"}), "a dict with a name"),
        (lambda: spec_of(3), "a dict with a name"),
        (lambda: spec_of(opaque), "turnplan.Context"),
        (lambda: tool(write=True), "no option 'write'"),
        (lambda: tool("name"), r"tool\(name="),
    ],
)
def test_a_bad_tool_gets_the_remedy(make, remedy):
    with pytest.raises(SetupError, match=remedy):
        make()


@pytest.mark.parametrize(
    "docstring",
    [
        "Do it.\n\nArgs:\n    a (int): The first\n        one.\n    b: Second.\n\nReturns:\n    a: No.",
        "Do it.\n\nParameters\n----------\na : int\n  The first\n  one.\nb\n  Second.\nReturns\n-----\nint",
        "Do it.\n\n:param int a: The first\n    one.\n:param b: Second.\n:returns: Nothing.",
    ],
)
def test_three_docstring_styles_are_read(docstring):
    assert read_docstring(docstring, ["a", "b"]) == ("Do it.", {"a": "The first one.", "b": "Second."})


@pytest.mark.parametrize(
    "section",
    [
        "Args:\n    a (tuple(int, int)): A pair: x：y.",
        "Args:\n    a (:obj:`tuple`): A pair: x：y.",
        "Args:\n    a (tuple)\n        A pair: x：y.",
        "Args:\na: A pair: x：y.",
        "Args:\n    All are optional\n    a:\n        A pair:\n        x：y.\n\nNote:\n    Slow.",
        "Keyword Args:\n    a : A pair: x：y.\nReturns:\n    a: The same.",
        "参数：\n    a：A pair: x：y.\n返回：\n    a：和",
        "Parameters\n---\na : tuple\n    A pair: x：y.",
        ":param tuple[int, int] a: A pair:\n    x：y.\n\nSlow.\n:raises: Never.",
    ],
)
def test_a_parameter_is_described_however_its_entry_is_spelled(section):
    assert read_docstring(f"Do it.\n\n{section}", ["a"]) == ("Do it.", {"a": "A pair: x：y."})
