"""Reads the rule language. Expressions are parsed as Python syntax, and never run as Python."""

import ast
import operator
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from spacy_ensemble.errors import InputError

_LONGEST_LINE = 1000
_LIST = re.compile(r"list\s+([\w-]+)\s*:?\s*(?:#.*)?")
_THEN = re.compile(r"""if\s+((?:"[^"]*"|'[^']*'|[^"'])+?)\s+then\s+(.+)""")
_ELSE = re.compile(r"else\s+(.+)")
_SPACE_OR_QUOTED = re.compile(r"""\s|("[^"]*"|'[^']*')""")
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.Not: np.logical_not,
    ast.And: np.logical_and,
    ast.Or: np.logical_or,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


@dataclass(frozen=True)
class Rule:
    context: ast.expr
    rank: ast.expr
    where: str


def parse_rules(text: str, source: str) -> dict[str, list[Rule]]:
    """The lists by name. Rules above the first `list` line form the list `default`."""
    lists: dict[str, list[Rule]] = {}
    name = "default"
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        where = f"{source}:{number}"
        if not line or line.startswith("#"):
            continue
        if len(line) > _LONGEST_LINE:
            raise InputError(f"{where}: a rule may have {_LONGEST_LINE} characters at most")
        if header := _LIST.fullmatch(line):
            name = header[1]
            if name in lists:
                raise InputError(f"{where}: there is already a list {name!r}")
            continue
        if match := _THEN.fullmatch(line):
            context, rank = match.groups()
        elif match := _ELSE.fullmatch(line):
            context, rank = "True", match[1]
        else:
            raise InputError(
                f"{where}: expected `list NAME`, `if CONTEXT then RANK` or `else RANK`"
            )
        lists.setdefault(name, []).append(Rule(_parse(context, where), _parse(rank, where), where))
    if not lists:
        raise InputError(f"{source}:1: no rules")
    return lists


def _parse(text: str, where: str) -> ast.expr:
    # Rules copied from a page may have no-break spaces, which Python refuses.
    text = _SPACE_OR_QUOTED.sub(lambda match: match[1] or " ", text)
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text.strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise InputError(
            f"{where}: cannot read {text!r}; compare with ==, and quote text"
        ) from None


def compute(
    node: ast.expr, variable: Callable[[str], Any], call: Callable[[str, list], Any]
) -> Any:
    """The value of an expression for all arcs at once. Raises ValueError or TypeError."""

    def value(node: ast.expr) -> Any:
        match node:
            case ast.Constant(value=str(text)):
                return text
            case ast.Constant(value=int(number) | float(number)):
                return float(number)
            case ast.Name(id=name):
                return variable(name)
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
                return call(name, [value(argument) for argument in arguments])
            case ast.UnaryOp(op=op, operand=operand) if type(op) in _OPERATORS:
                return _OPERATORS[type(op)](as_number(value(operand)))
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
                return _OPERATORS[type(op)](as_number(value(left)), as_number(value(right)))
            case ast.BoolOp(op=op, values=parts):
                return reduce(_OPERATORS[type(op)], (as_number(value(part)) for part in parts))
            case ast.Compare(left=left, ops=ops, comparators=rights):
                pairs = zip([left, *rights], ops, rights, strict=False)
                return reduce(np.logical_and, (compare(*pair) for pair in pairs))
        raise ValueError(f"{ast.unparse(node)!r} is not allowed in a rule")

    def compare(left: ast.expr, op: ast.cmpop, right: ast.expr) -> Any:
        if isinstance(op, ast.In | ast.NotIn) and isinstance(right, ast.Tuple | ast.List):
            found = reduce(
                np.logical_or, (compare(left, ast.Eq(), e) for e in right.elts), np.False_
            )
            return found if isinstance(op, ast.In) else ~found
        if type(op) not in _OPERATORS:
            raise ValueError("compare with ==, !=, <, <=, >, >= or `in (...)`")
        one, other = value(left), value(right)
        if _is_text(one) != _is_text(other):
            raise ValueError("text cannot be compared with a number")
        return _OPERATORS[type(op)](one, other)

    return value(node)


def as_number(value: Any) -> np.ndarray:
    if _is_text(value):
        raise ValueError("expected a number or a comparison, found text")
    return np.asarray(value, float)


def _is_text(value: Any) -> bool:
    return np.asarray(value).dtype.kind in "UO"
