"""The variants that each study compares. Table numbers are those of Falenska (2021)."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from spacy_ensemble.experiments.studies.running import Variant
from spacy_ensemble.experiments.training.presets import load_preset

Block = dict[str, Any]
_FAMILIES = ("graph", "transition")
_OTHER = dict(zip(_FAMILIES, reversed(_FAMILIES), strict=True))
_BLEND_SIZE = 6


def _architecture(name: str, **settings: Any) -> Block:
    return {"@architectures": f"spacy_ensemble.{name}.v1", **settings}


_TAGGER = {
    "supertagger": {
        "factory": "supertagger",
        "model": _architecture("Supertagger", tok2vec=_architecture("Encoder", depth=1, width=62)),
    }
}


def parser(
    family: str, encoder: str = "BiLSTM", reads: tuple[str, ...] = (), **settings: Any
) -> Block:
    """`encoder` is BiLSTM, plain (no BiLSTM) or linear. The last two read predicted tags."""
    name = family.capitalize()
    if encoder == "linear":
        model = _architecture(f"Linear{name}", features=["upos", "tag", *reads], **settings)
    elif encoder == "plain":
        model = _architecture(
            name, tok2vec=_architecture("Encoder", depth=0, features=["upos", *reads]), **settings
        )
    else:
        model = _architecture(
            name, tok2vec=_architecture("Encoder", features=list(reads)), **settings
        )
    return {"factory": f"{family}_parser", "model": model}


def _alone(
    family: str, encoder: str = "BiLSTM", baseline: str | None = None, **settings: Any
) -> Variant:
    # Only a sibling scorer decodes while it learns.
    later = ("beam_width", "marginals", *(() if "sibling_width" in settings else ("decoder",)))
    when_parsing = {name: settings.pop(name) for name in later if name in settings}
    components = _tags_for(encoder) | {family: parser(family, encoder, **settings)}
    return Variant(components, baseline=baseline, when_parsing=when_parsing)


def _tags_for(encoder: str) -> dict[str, Block]:
    return {} if encoder == "BiLSTM" else _TAGGER


def families() -> dict[str, Variant]:
    """With Table 4.7, the accuracy of the supertags that each gives."""
    graph, transition = "graph, biaffine", "transition, minimal"
    siblings = _alone("graph", baseline=graph, sibling_width=32, decoder="eisner")
    in_preset = load_preset("ensemble")["components"]["second_graph_parser"]
    variants = {
        graph: _alone("graph"),
        "graph, MLP": _alone("graph", baseline=graph, scorer="mlp"),
        "graph, Eisner": _alone("graph", baseline=graph, decoder="eisner"),
        "graph, marginals": _alone("graph", baseline=graph, marginals=True),
        "graph, siblings": siblings,
        "graph, siblings, rearranged": replace(siblings, when_parsing={"decoder": "rearrange"}),
        "graph, as in the ensemble preset": Variant({"graph": in_preset}, baseline=graph),
        "graph, no BiLSTM": _alone("graph", "plain", graph),
        "graph, linear": _alone("graph", "linear", graph),
        transition: _alone("transition"),
        "transition, beam 8": _alone("transition", baseline=transition, beam_width=8),
        "transition, right to left": _alone("transition", baseline=transition, reverse=True),
        "transition, extended": _alone("transition", baseline=transition, features="extended"),
        "transition, Chen and Manning": _alone(
            "transition", "plain", transition, features="chen_manning", activation="cube"
        ),
        "transition, linear": _alone("transition", "linear", transition),
        "supertagger": Variant(_TAGGER),
    }
    return {name: replace(variant, in_detail=True) for name, variant in variants.items()}


def stacking() -> dict[str, Variant]:
    """Tables 4.4, 4.8, 4.10 and 6.1."""
    variants: dict[str, Variant] = {}
    for encoder, family in product(("BiLSTM", "plain", "linear"), _FAMILIES):
        other, base = _OTHER[family], f"{encoder} {family}"
        variants[base] = _alone(family, encoder)
        sources: dict[str, tuple[tuple[str, ...], str | None]] = {
            "supertagger's supertags": (("supertag",), None),
            f"{other} parser's supertags": ((f"supertag:{other}",), other),
            f"{other} parser's Model 2 supertags": ((f"supertag2:{other}",), other),
            f"{other} parser's tree": ((f"tree:{other}",), other),
            "supertags and tree": (("supertag", f"tree:{other}"), other),
            "its own tree": ((f"tree:{family}",), family),
            "gold tree": ((f"tree:{other}",), other),
        }
        for title, (reads, level_zero) in sources.items():
            components = dict(_TAGGER if "supertag" in reads else _tags_for(encoder))
            if level_zero:
                components[level_zero] = parser(level_zero, encoder)
            components["stacked"] = parser(family, encoder, reads)
            variants[f"{base} + {title}"] = Variant(
                components, (), base, "gold" if title == "gold tree" else "jackknife"
            )
    return variants


def blends() -> dict[str, Variant]:
    """Table 6.2."""
    variants: dict[str, Variant] = {}
    for encoder, graphs in product(("BiLSTM", "plain"), range(_BLEND_SIZE, -1, -1)):
        counts = {"graph": graphs, "transition": _BLEND_SIZE - graphs}
        voters = {
            f"{family}{number or ''}": parser(family, encoder)
            for family, count in counts.items()
            for number in range(count)
        }
        title = f"{encoder}, {graphs} graph + {_BLEND_SIZE - graphs} transition"
        baseline = (
            f"{encoder}, {_BLEND_SIZE} graph + 0 transition" if graphs < _BLEND_SIZE else None
        )
        variants[title] = Variant(_tags_for(encoder) | voters, list(voters), baseline)
    return variants


def extra_voters() -> dict[str, Variant]:
    """What one more kind of member adds to a graph and a transition parser."""
    pair = {family: parser(family) for family in _FAMILIES}
    extras = {
        "the supertagger": _TAGGER,
        "a second graph parser": {"graph1": parser("graph")},
        "a graph parser in another scheme": {
            "graph1": parser("graph") | {"scheme": "row_no_conj-punct-aux"},
        },
        "two linear parsers": {
            f"linear_{family}": parser(family, "linear") for family in _FAMILIES
        },
    }
    variants = {"graph + transition": Variant(pair, list(pair))}
    for title, extra in extras.items():
        tags = _TAGGER if "linear" in title else {}
        variants[f"+ {title}"] = Variant(
            tags | pair | extra, list(pair | extra), "graph + transition"
        )
    return variants


def multi_task() -> dict[str, Variant]:
    """Table 6.3. A listener learns tags from the last layer, so the control is one too."""
    variants: dict[str, Variant] = {}
    for encoder, family in product(("BiLSTM", "plain"), _FAMILIES):
        base, control = f"{encoder} {family}", f"{encoder} {family}, only listener"
        variants |= {
            base: _alone(family, encoder),
            control: Variant(_listening(encoder, [family]), [family], base),
            f"{base}, shared encoder": Variant(_listening(encoder, _FAMILIES), [family], control),
        }
    return variants


def _listening(encoder: str, families: Sequence[str]) -> dict[str, Block]:
    model = parser(families[0], encoder)["model"]["tok2vec"]
    components = _tags_for(encoder) | {"encoder": {"factory": "shared_encoder", "model": model}}
    listener = {
        "@architectures": "spacy.Tok2VecListener.v1",
        "width": 188 if encoder == "BiLSTM" else 160,
    }
    for family in families:
        components[family] = {
            "factory": f"{family}_parser",
            "model": _architecture(family.capitalize(), tok2vec=listener),
        }
    return components


def feature_sets() -> dict[str, Variant]:
    """Table 7.1."""
    variants: dict[str, Variant] = {}
    extended: dict[str, Block] = {
        "transition": {"features": "extended"},
        "graph": {"decoder": "eisner", "sibling_width": 32},
    }
    for encoder, family in product(("BiLSTM", "plain"), _FAMILIES):
        base = f"{encoder} {family}, minimal"
        minimal: Block = {"decoder": "eisner"} if family == "graph" else {}
        variants[base] = _alone(family, encoder, **minimal)
        variants[f"{encoder} {family}, extended"] = _alone(
            family, encoder, base, **extended[family]
        )
    return variants


STUDIES: dict[str, Callable[[], dict[str, Variant]]] = {
    "families": families,
    "stacking": stacking,
    "blends": blends,
    "extra-voters": extra_voters,
    "multi-task": multi_task,
    "feature-sets": feature_sets,
}
