"""A calculator. It reads an expression as a tree of numbers and operators, and runs no code."""

import ast
import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any, TypeAlias

from ...domain.errors import Refused

Number: TypeAlias = Fraction | float

_MAX_LENGTH = 1000
_MAX_BITS = 10_000
_FULL_WIDTH = {code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}
_SIGNS = str.maketrans({"×": "*", "÷": "/", "−": "-", "^": "**", "\n": " ", "\u3000": " "})


def calculator(expression: str) -> int | float:
    """Work out an arithmetic expression. Fractions stay exact.

    Args:
        expression: Numbers, + - * / // % **, brackets, and functions such as sqrt, round, min, max and sum.
    """
    if len(expression) > _MAX_LENGTH:
        raise Refused(f"The expression is longer than {_MAX_LENGTH} characters. Work it out in parts.")
    source = expression.translate(_FULL_WIDTH).translate(_SIGNS).strip()
    try:
        value = _value(ast.parse(source, mode="eval").body)
        return int(value) if isinstance(value, Fraction) and value.denominator == 1 else float(value)
    except ZeroDivisionError as error:
        raise Refused("The expression divides by zero.") from error
    except OverflowError as error:
        raise Refused("A number in the expression is too large.") from error
    except (RecursionError, MemoryError) as error:
        raise Refused("The expression is nested too deeply. Work it out in parts.") from error
    except SyntaxError as error:
        raise Refused(f"This is not an arithmetic expression: {error.msg}.") from error
    except (TypeError, ValueError) as error:
        raise Refused(f"The expression has no value: {error}.") from error


def _value(node: ast.expr) -> Number:
    match node:
        case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
            # By way of its digits, so that 0.1 is a tenth.
            return _bounded(Fraction(str(_bounded(number))))
        case ast.Name(id=name) if name in _CONSTANTS:
            return _CONSTANTS[name]
        case ast.UnaryOp(op=sign, operand=operand) if type(sign) in _UNARY:
            return _UNARY[type(sign)](_value(operand))
        case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _BINARY:
            return _bounded(_BINARY[type(sign)](_value(left), _value(right)))
        case (
            ast.Call(func=ast.Name(id=name), args=[ast.List(elts=items)], keywords=[])
            | ast.Call(func=ast.Name(id=name), args=items, keywords=[])
        ) if name in _FUNCTIONS:
            return _bounded(_FUNCTIONS[name](*map(_value, items)))
        case _:
            raise Refused(
                f"{ast.unparse(node):.60} is not arithmetic. Use numbers without thousands separators, "
                f"+ - * / // % **, brackets, and {', '.join([*_CONSTANTS, *_FUNCTIONS])}."
            )


def _bounded(number: Number | int) -> Number:
    if isinstance(number, float):
        if not math.isfinite(number):
            raise OverflowError
        return number
    exact = Fraction(number)
    if _bits(exact) > _MAX_BITS:
        raise OverflowError
    return exact


def _bits(number: Fraction) -> int:
    return max(number.numerator.bit_length(), number.denominator.bit_length())


def _power(base: Number, exponent: Number) -> Number:
    """Exact where that is affordable, which is known before any work is done."""
    exact = isinstance(base, Fraction) and isinstance(exponent, Fraction) and exponent.denominator == 1
    if exact and _bits(Fraction(base)) * abs(exponent) <= _MAX_BITS:
        return base ** int(exponent)
    return math.pow(base, exponent)


def _round(number: Number, digits: Number = Fraction(0)) -> Number:
    """Halves go away from zero, as on paper."""
    scale = _power(Fraction(10), Fraction(int(digits)))
    size = math.floor(abs(number) * scale + Fraction(1, 2)) / scale
    return size if number >= 0 else -size


def _of_all(function: Callable[[tuple[Number, ...]], Any]) -> Callable[..., Number]:
    def apply(*numbers: Number) -> Number:
        return function(numbers)

    return apply


_CONSTANTS = {"pi": math.pi, "e": math.e}
_UNARY: dict[type[ast.AST], Callable[[Any], Number]] = {ast.UAdd: operator.pos, ast.USub: operator.neg}
_BINARY: dict[type[ast.AST], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda left, right: left / right,
    ast.FloorDiv: lambda left, right: left // right,
    ast.Mod: operator.mod,
    ast.Pow: _power,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": abs,
    "ceil": math.ceil,
    "cos": math.cos,
    "exp": math.exp,
    "floor": math.floor,
    "log": math.log,
    "log10": math.log10,
    "max": _of_all(max),
    "min": _of_all(min),
    "round": _round,
    "sin": math.sin,
    "sqrt": math.sqrt,
    "sum": _of_all(sum),
    "tan": math.tan,
}
