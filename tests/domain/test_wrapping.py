import functools
from dataclasses import dataclass
from functools import partial, partialmethod
from typing import NamedTuple
from unittest.mock import MagicMock

import pytest
from pydantic import BaseModel, PrivateAttr

from turnplan import Context, ScriptedLLM, ToolAgent, Toolbox, tool
from turnplan.domain.functions import spec_of
from turnplan.ports import RawCall, ToolCall

marked = tool(name="shut", writes=True, needs_approval=True, idempotent=True, timeout=7)


@marked
def close(branch: str, account: str, **rest):
    """Close an account."""
    return branch, account, rest


def with_wraps(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs)

    return wrapper


def without_wraps(function):
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs)

    return wrapper


def injecting(function):
    bound = partial(function, branch="north")
    return functools.wraps(function)(lambda **kwargs: bound(**kwargs))


class Holder:
    __slots__ = ("inside",)

    def __init__(self, function):
        self.inside = function

    def __call__(self, *args, **kwargs):
        return self.inside(*args, **kwargs)

    def __get__(self, instance, owner):
        return partial(self, instance)


class Updated:
    def __init__(self, function):
        functools.update_wrapper(self, function)

    def __call__(self, *args, **kwargs):
        return self.__wrapped__(*args, **kwargs)


class Bank:
    @marked
    def __call__(self, branch: str, account: str, **rest):
        """Close an account."""
        return branch, account, rest

    by_position = partialmethod(__call__, "north")
    by_keyword = partialmethod(__call__, branch="north")
    closure = without_wraps(__call__)
    held = Holder(__call__)
    static = staticmethod(close)
    static_inside = marked(staticmethod(close.__wrapped__))
    of_class = classmethod(__call__)
    class_inside = marked(classmethod(__call__.__wrapped__))


north = partial(close, branch="north")
METHODS = ["__call__", "closure", "held", "static", "static_inside", "of_class", "class_inside"]
BOUND = {
    "keyword": north,
    "position": partial(close, "north"),
    "nested": partial(tool(partial(tool(north)))),
    "updated keyword": functools.update_wrapper(partial(close, branch="north"), close),
    "updated position": functools.update_wrapper(partial(close, "north"), close),
    "over decorators": partial(without_wraps(Holder(with_wraps(close))), "north"),
    "injected": injecting(close),
    "object": partial(Bank(), branch="north"),
    "partialmethod by position": Bank().by_position,
    "partialmethod by keyword": Bank().by_keyword,
    "partialmethod of the class": partial(Bank.by_keyword, Bank()),
    **{f"method {name}": partial(getattr(Bank(), name), "north") for name in METHODS},
}
DECORATORS = [
    lambda each: each,
    tool,
    partial,
    with_wraps,
    without_wraps,
    functools.lru_cache,
    Holder,
    Updated,
]


@pytest.mark.parametrize("decorate", DECORATORS)
@pytest.mark.parametrize("function", BOUND.values(), ids=BOUND)
async def test_marks_and_bound_arguments_survive_every_wrapper(function, decorate):
    for box in Toolbox([decorate(function)]), Toolbox({"shut": decorate(function)}):
        [spec] = box.known
        assert (spec.name, spec.writes, spec.needs_approval) == ("shut", True, True)
        assert (spec.idempotent, spec.timeout, spec.description) == (True, 7, "Close an account.")
        assert list(spec.parameters["properties"]) == ["account"]
        call = ToolCall("1", "shut", {"account": "K7", "branch": "south", "note": "x"})
        assert (await box.call(call, Context())).output == ("north", "K7", {"note": "x"})


async def test_a_keyword_bound_into_kwargs_cannot_be_replaced():
    def search(**filters):
        return filters

    def typed(function):
        def wrapper(query: str, **more):
            return function(query=query, **more)

        return wrapper

    for decorate in [*DECORATORS, typed]:
        box = Toolbox({"search": decorate(partial(search, tenant="a"))})
        result = await box.call(ToolCall("1", "search", {"query": "q", "tenant": "b"}), Context())
        assert result.output == {"query": "q", "tenant": "a"}


def narrowed(function):
    def wrapper(account: str):
        return function("north", account)

    return wrapper


def audited(function, audit):
    def wrapper(*args, **kwargs):
        audit()
        return function(*args, **kwargs)

    return wrapper


class Teller(Bank):
    shut = Bank.__call__

    def __call__(self, account: str):
        return self.shut("north", account)


class Relay:
    __slots__ = ()

    def __call__(self, account: str):
        return self.relay(account)

    def relay(self, account: str):
        return self.send(account)

    @with_wraps
    def send(self, account: str):
        return self._inside("north", account)


class InDict(Relay):
    def __init__(self, function):
        self._inside = function


@dataclass(slots=True)
class InSlot(Relay):
    _inside: object


class InPrivate(BaseModel, Relay):
    _inside = PrivateAttr(close)


class InTuple(NamedTuple):
    inside: object

    def __call__(self, account: str):
        return self.relay(account)

    def relay(self, account: str):
        return self.inside("north", account)


class InClass(Relay):
    _inside = Bank.__call__


class InService(Relay):
    def __init__(self):
        self.teller = teller

    def send(self, account: str):
        return self.teller.shut("north", account)


class Extended(Teller):
    def __call__(self, account: str):
        return super().__call__(account)

    def shut(self, account: str):
        return super().shut("north", account)


class Logged(Bank):
    @with_wraps
    def __call__(self, account: str):
        return super().__call__("north", account)


teller = Teller()
HOLDERS = [InDict(close), InSlot(close), InPrivate(), InTuple(close)]


@pytest.mark.parametrize(
    "function",
    [
        narrowed(close),
        audited(close, lambda: None),
        audited(lambda: None, close),
        lambda account: close("north", account),
        lambda account: teller.shut("north", account),
        teller,
        *HOLDERS,
        *(each.relay for each in HOLDERS),
        InClass(),
        InService(),
        Extended(),
        Logged(),
        partial(lambda function, account: function("north", account), close),
    ],
)
def test_what_only_holds_a_marked_function_takes_on_its_guards_alone(function):
    spec = spec_of(function)
    assert (spec.writes, spec.needs_approval, spec.idempotent) == (True, True, False)
    assert spec.name != "shut"


def test_a_method_takes_on_the_guards_of_one_that_it_extends():
    spec = spec_of(Extended().shut)
    assert (spec.writes, spec.needs_approval, spec.idempotent) == (True, True, False)


def test_a_method_that_only_reads_is_not_guarded_by_its_neighbours():
    class Service(InDict):
        @marked
        def update(self, account: str): ...

        @property
        def rows(self):
            raise AssertionError("not connected yet")

        def balance(self, account: str):
            return self.rows[account].update

        @with_wraps
        def history(self, account: str):
            return self.balance(account)

        def __call__(self, account: str):
            return self.rows[account]

    service = Service(close)
    assert not any(spec_of(each).is_guarded for each in (service.balance, service.history, Service(None)))


def test_the_outermost_mark_has_the_last_word():
    spec = spec_of(partial(tool(north, needs_approval=False, name="quick")))
    assert (spec.name, spec.writes, spec.needs_approval) == ("quick", True, False)


def test_a_wrapper_has_the_name_of_what_it_wraps():
    @tool(writes=True)
    def pay(key: str, amount: int): ...

    class Payer:
        @tool(writes=True)
        def __call__(self): ...

    for decorate in DECORATORS:
        assert spec_of(decorate(partial(pay, key="k"))).name == "pay"
        assert spec_of(decorate(Payer())).name == "Payer"


def test_what_a_function_holds_for_its_own_use_changes_nothing():
    class Unready:
        def __call__(self): ...

        def __getattr__(self, name):
            raise RuntimeError("outside a request")

    fetch, proxy, mock = partial(dict, limit=5), Unready(), MagicMock()

    def search(query: str, limit: int = 1):
        return fetch(), proxy, mock, search, later

    spec = spec_of(search)
    later = None
    assert (spec.is_guarded, list(spec.parameters["properties"])) == (False, ["query", "limit"])


@pytest.mark.parametrize("tools", [[north], {"shut": north}, [partial(Bank(), "north")]])
async def test_an_agent_waits_for_approval_of_a_wrapped_tool(tools):
    agent = ToolAgent(ScriptedLLM([RawCall("shut", {"account": "K7"}), "Done."]), tools)
    run = await agent.run("Close K7.")
    assert (run.status, run.waiting.kind) == ("waiting", "approval")
