"""What a callable is under its partials, decorators and objects, and what those have marked or bound."""

import inspect
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import is_dataclass
from functools import partial, partialmethod
from itertools import pairwise
from types import BuiltinFunctionType, CodeType, FunctionType, MemberDescriptorType, MethodType
from typing import Any, TypeAlias, cast

Function: TypeAlias = Callable[..., Any]

MARKS = "__turnplan_tool__"
_GUARDS = ("writes", "needs_approval")
_VARIADIC = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS
_RECEIVERS = ("self", "cls", "cls_or_self")
_FIELDS = (MemberDescriptorType, vars(inspect.Arguments)["args"].__class__)  # Of slots and named tuples.
_LIBRARIES = ("pydantic", "builtins", "typing", "abc")
_NAMESPACES = ("__dict__", "__pydantic_private__")


def declared_options(function: Function) -> dict[str, Any]:
    """What `tool` was told about this function or those that it wraps. The outermost has the last word.

    A function that only holds a marked one may do more than call it, so it takes on nothing but its guards.
    """
    options = {guard: True for each in _reach(function) for guard in _GUARDS if marks_on(each).get(guard)}
    for layer in reversed(layers_of(function)):
        options |= marks_on(layer)
    return options


def marks_on(function: Function) -> dict[str, Any]:
    """The options on this layer alone. The lookup is static, since a proxy may answer to any name."""
    return inspect.getattr_static(function.__func__ if inspect.ismethod(function) else function, MARKS, {})


def identity(function: Function) -> tuple[str, str]:
    """Name and docstring: those of the outermost layer that is more than a wrapper."""
    layers = layers_of(function)
    source: object = next((outer for outer, inner in pairwise(layers) if _is_named(outer, inner)), layers[-1])
    source = getattr(source, "func", source)
    docstring = _docstring(source) or _docstring(layers[-1])
    return getattr(source, "__name__", type(source).__name__), docstring


def _docstring(source: object) -> str:
    """Not one that a class has only from a library's base class, or that `dataclass` made up for it."""
    text = inspect.getdoc(source) or ""
    kind = source if inspect.isclass(source) else type(source)
    bases = [base for base in kind.__mro__ if base.__module__.partition(".")[0] in _LIBRARIES]
    is_made_up = is_dataclass(kind) and text.startswith(f"{kind.__name__}(")
    return "" if is_made_up or any(text == inspect.getdoc(base) for base in bases) else text


def free_and_bound(function: Function) -> tuple[list[inspect.Parameter], set[str]]:
    """The parameters left to a caller, and the names that a `**kwargs` among them must not be given.

    `inspect.signature` alone shows bound keywords, and looks past a partial that has `__wrapped__`.
    """
    layers = layers_of(function)
    depth = next((depth for depth, layer in enumerate(layers) if _states_signature(layer)), len(layers) - 1)
    whole = signature = inspect.signature(layers[depth], eval_str=True)
    for outer, inner in reversed(list(pairwise(layers[: depth + 1]))):
        if isinstance(outer, partial):
            signature = _applied(signature, *outer.args, **outer.keywords)
        elif inspect.ismethod(outer) and inner is outer.__func__:
            signature = _applied(signature, outer.__self__)
    hidden = _keywords(layers)
    free = [each for name, each in signature.parameters.items() if name not in hidden]
    taken = {name for name, each in whole.parameters.items() if each.kind is each.POSITIONAL_OR_KEYWORD}
    return free, (taken | _keywords(_reach(function))) - {each.name for each in free}


def is_put_off(function: Function, output: Any) -> bool:
    """Whether a wrapper gave back what it wraps, as a coroutine or still to be called, and not a result."""
    layers = layers_of(function)
    inside = [*_reach(layers[-1]), *(each for layer in layers for each in _held(layer))]
    bodies = [each for each in inside if isinstance(each, FunctionType)]
    if inspect.iscoroutine(output):
        return any(body.__code__ is output.cr_code for body in bodies)
    return any(each is body for each in _reach(output) for body in bodies)


def _keywords(functions: list[Function]) -> set[str]:
    return {name for each in functions if isinstance(each, partial) for name in each.keywords}


def _applied(signature: inspect.Signature, /, *args: object, **keywords: object) -> inspect.Signature:
    def stand_in(*_: object, **__: object) -> None: ...

    vars(stand_in)["__signature__"] = signature
    return inspect.signature(partial(stand_in, *args, **keywords))


def _states_signature(layer: Function) -> bool:
    return not isinstance(layer, partial) and bool(inspect.getattr_static(layer, "__signature__", None))


def _is_named(outer: Function, inner: Function) -> bool:
    """A wrapper that still has the name it was defined with, such as `wrapper`, has none worth keeping."""
    if isinstance(outer, partial | MethodType):
        return False
    if isinstance(outer, FunctionType):
        return outer.__name__ != outer.__code__.co_name
    return hasattr(outer, "__name__") or not (hasattr(outer, "__wrapped__") or _passed_to(inner))


def layers_of(function: Function) -> list[Function]:
    """The function, then what it wraps, and so on inward."""
    layers = [function]
    while (inner := _inner(layers[-1])) is not None and not any(inner is layer for layer in layers):
        is_guessed = inner is _passed_to(layers[-1]) and not hasattr(layers[-1], "__wrapped__")
        if is_guessed and not any(marks_on(each) or isinstance(each, partial) for each in _reach(inner)):
            break  # Nothing is lost by taking the wrapper at its word.
        layers.append(inner)
    return layers


def _reach(function: Function) -> list[Function]:
    """The function and all that it wraps or holds, at any depth."""
    found, seen = [function], {id(function)}
    for each in found:
        for other in (_inner(each), *_held(each), *_called_by_name(each)):
            if other is not None and id(other) not in seen:
                seen.add(id(other))
                found.append(other)
    return found


def _inner(function: Function) -> Function | None:
    if isinstance(function, partial):
        return cast("partial[Any]", function).func
    if isinstance(function, MethodType):
        return function.__func__ if _held(function.__func__) else _passed_to(function) or function.__func__
    if inspect.getattr_static(function, "__wrapped__", None) is not None:
        wrapped: Function = cast(Any, function).__wrapped__
        partials: list[partial[Any]] = [each for each in _held(function) if isinstance(each, partial)]
        return next((each for each in partials if each.func is wrapped), wrapped)
    if isinstance(function, FunctionType):
        return _passed_to(function)
    is_builtin = inspect.ismethoddescriptor(type(function).__call__)
    return None if is_builtin or inspect.isclass(function) else function.__call__


def _passed_to(function: Function) -> Function | None:
    """What a decorator without `wraps` stands for, if it can be only one thing."""
    held = _held(function) if _takes_anything(function) else []
    return held[0] if len(held) == 1 else None


def _takes_anything(function: Function) -> bool:
    if not isinstance(code := getattr(function, "__code__", None), CodeType):
        return False
    named = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    return code.co_flags & _VARIADIC == _VARIADIC and all(name in _RECEIVERS for name in named)


def _held(function: Function) -> list[Function]:
    return [each for each in _callables(_values(function)) if each is not function]


def _values(function: Function) -> list[object]:
    """What is in a function's closure and defaults, a partial's arguments, or an object's attributes.

    Of its object's attributes, a method holds only those that it names.
    """
    if isinstance(function, MethodType):
        return [*map(_stored(function.__self__).get, _names(function))]
    if isinstance(function, partial):
        return [*function.args, *function.keywords.values()]
    if not isinstance(function, FunctionType):
        return [*_stored(function).values()]
    values = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # The variable has no value yet.
            values.append(cell.cell_contents)
    return values


def _called_by_name(function: Function) -> list[Function]:
    """A lambda, a `__call__`, or a function that takes anything also wraps the globals and methods named.

    Any other method wraps only the one that it extends, since `row.update` need not be `self.update`.
    """
    body = inspect.unwrap(function.__func__) if isinstance(function, MethodType) else function
    if not isinstance(body, FunctionType):
        return []
    names, owner = _names(function), getattr(function, "__self__", None)
    if body.__code__.co_name not in ("<lambda>", "__call__") and not _takes_anything(body):
        return _callables(_members(owner, names & {body.__name__}))
    values = [*_values(body), *_values(function), *map(body.__globals__.get, names), owner]
    return _callables(values + [member for each in values for member in _members(each, names)])


def _names(function: Function) -> set[str]:
    """The names in its code. A method's include those in the methods that it names, at any depth."""
    bodies = [inspect.unwrap(function.__func__) if isinstance(function, MethodType) else function]
    names: set[str] = set()
    for body in bodies:
        new = set(body.__code__.co_names if isinstance(body, FunctionType) else ()) - names
        names |= new
        if isinstance(function, MethodType):
            bodies += map(inspect.unwrap, filter(inspect.isfunction, _members(type(function.__self__), new)))
    return names


def _members(owner: object, names: Collection[str]) -> list[Any]:
    """What an object has by these names, and each of its classes too, as `super()` may reach any."""
    classes = inspect.getmro(cast(type, owner) if issubclass(type(owner), type) else type(owner))
    return [each[name] for each in (_stored(owner), *map(vars, classes)) for name in names if name in each]


def _stored(owner: object) -> dict[str, Any]:
    """An object's attributes, however it keeps them. No property is run, nor a proxy's `__getattr__`."""
    declared = [each for kind in type(owner).__mro__ for each in vars(kind).items()]
    stored: dict[str, Any] = {}
    for name in ("__dict__", *(name for name, field in declared if type(field) in _FIELDS)):
        with suppress(AttributeError):
            value = object.__getattribute__(owner, name)
            stored.update((value or ()) if name in _NAMESPACES else {name: value})
    return stored


def _callables(values: list[Any]) -> list[Function]:
    values = [partial(v.func, *v.args, **v.keywords) if type(v) is partialmethod else v for v in values]
    return [v for v in values if callable(v) and not issubclass(type(v), type | BuiltinFunctionType)]
