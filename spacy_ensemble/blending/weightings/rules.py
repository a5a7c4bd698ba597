"""Ranks arcs by an ordered list of rules: the first whose context holds gives the rank."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from spacy_ensemble.blending.candidates import ARC, CHOSEN, HEAD, Candidates
from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.blending.weightings.accuracy import member_accuracy
from spacy_ensemble.blending.weightings.base import Weighting, load_plugins, register_weighting
from spacy_ensemble.blending.weightings.rule_syntax import Rule, as_number, compute, parse_rules
from spacy_ensemble.errors import InputError
from spacy_ensemble.files import PathLike, open_text, require_utf8
from spacy_ensemble.treebank import base_label

_functions: dict[str, Callable[..., Any]] = {
    "min": lambda one, other: np.minimum(as_number(one), as_number(other)),
    "max": lambda one, other: np.maximum(as_number(one), as_number(other)),
    "abs": lambda number: np.abs(as_number(number)),
    "log": lambda number: np.log(as_number(number)),
    "exp": lambda number: np.exp(as_number(number)),
}


def register_rule_function(name: str) -> Callable[[Callable], Callable]:
    """Let rules call a function. It gets arrays with a value for each arc, and returns one."""

    def register(function: Callable) -> Callable:
        _functions[name] = function
        return function

    return register


def _of_word(values: Any, candidates: Candidates) -> np.ndarray:
    return np.array(values, object)[candidates.words]


def _of_head(values: Any, candidates: Candidates) -> np.ndarray:
    found = np.array(values, object)[candidates.words + candidates.distances]
    return np.where(candidates.heads == 0, "ROOT", found)


_VARIABLES: dict[str, Callable[[Candidates], Any]] = {
    "label": lambda c: np.array([base_label(name) for name in c.label_names])[c.labels],
    "full_label": lambda c: np.array(c.label_names)[c.labels],
    "pos": lambda c: _of_word(c.tags("`pos`"), c),
    "head_pos": lambda c: _of_head(c.tags("`head_pos`"), c),
    "form": lambda c: _of_word(c.ballot.forms, c),
    "head_form": lambda c: _of_head(c.ballot.forms, c),
    "distance": lambda c: np.abs(c.distances),
    "direction": lambda c: np.array(["left", "root", "right"])[np.sign(c.distances) + 1],
    "votes": lambda c: c.level_support[:, :, ARC].sum(axis=1),
    "head_votes": lambda c: c.level_support[:, :, HEAD].sum(axis=1),
    "members": lambda c: len(c.members),
    "length": lambda c: c.ballot.lengths.repeat(c.ballot.lengths)[c.words],
}


@register_weighting("rules")
class Rules(Weighting):
    """The state holds the rules' text, so a saved blender does not need the file."""

    @classmethod
    def from_file(cls, path: PathLike, list_name: str | None = None) -> "Rules":
        with open_text(path) as stream:
            text = stream.read()
        require_utf8(text, path, 1)
        return cls.from_text(text, list_name, str(path))

    @classmethod
    def from_text(cls, text: str, list_name: str | None = None, source: str = "<rules>") -> "Rules":
        names = list(parse_rules(text, source))
        if list_name not in names and (list_name or len(names) > 1):
            raise InputError(
                f"{source}: choose a list, as in rules:FILE#NAME, from {', '.join(names)}"
            )
        return cls(text=text, list=list_name or names[0], source=source)

    @property
    def needs_gold(self) -> bool:
        return False  # only `accuracy` does, and it says so itself

    def fit(self, candidates: Candidates, gold: Vote) -> None:
        self.state["accuracy"] = member_accuracy(candidates, gold)

    def score(self, candidates: Candidates) -> np.ndarray:
        @cache
        def variable(name: str) -> Any:
            if name not in _VARIABLES:
                raise ValueError(
                    f"unknown name {name!r}; quote text, or use {', '.join(_VARIABLES)}"
                )
            return _VARIABLES[name](candidates)

        ranks = np.zeros(len(candidates))
        undecided = np.ones(len(candidates), bool)
        for rule in parse_rules(self.state["text"], self.state["source"])[self.state["list"]]:
            applies, rank = self._apply(rule, variable, candidates)
            applies = applies & undecided
            if not (np.abs(rank[applies]) < 1e30).all():
                raise InputError(f"{rule.where}: the rank is not a finite number for some arcs")
            ranks[applies] = rank[applies]
            undecided &= ~applies
        return ranks

    def _apply(
        self, rule: Rule, variable: Callable, candidates: Candidates
    ) -> tuple[np.ndarray, np.ndarray]:
        call = partial(self._call, candidates)
        try:
            with np.errstate(all="ignore"):
                context, rank = (
                    np.broadcast_to(as_number(compute(node, variable, call)), len(candidates))
                    for node in (rule.context, rule.rank)
                )
        except (ValueError, TypeError, OverflowError, RecursionError) as error:
            raise InputError(f"{rule.where}: {error}") from None
        return context != 0, rank

    def _call(self, candidates: Candidates, name: str, arguments: list) -> Any:
        if name in ("voted", "prob", "accuracy"):
            members = candidates.members
            if (
                len(arguments) != 1
                or not isinstance(arguments[0], str)
                or arguments[0] not in members
            ):
                raise ValueError(
                    f"{name}() takes one member's name in quotes: {', '.join(members)}"
                )
            member = members.index(arguments[0])
            if name != "accuracy":
                return candidates.support[:, member, CHOSEN if name == "voted" else ARC]
            if "accuracy" not in self.state:
                raise ValueError("accuracy() needs gold trees; use these rules with `fit`")
            return self.state["accuracy"][member]
        if name not in _functions:
            load_plugins()
        if name not in _functions:
            raise ValueError(f"unknown function {name!r}")
        return _functions[name](*arguments)
