"""Which words influence a member: IMPACT grouped by distance, relation and position."""

import tempfile
from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from tqdm import tqdm

from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.studies.running import Setup, Variant, run_variants
from spacy_ensemble.experiments.training.assembly import collect_votes
from spacy_ensemble.experiments.training.presets import MEMBERS, PARSERS, components_of
from spacy_ensemble.experiments.training.vectors import with_vectors
from spacy_ensemble.experiments.workers import Workers
from spacy_ensemble.files import PathLike
from spacy_ensemble.models.analysis import impact
from spacy_ensemble.models.heads.graph import GraphHead
from spacy_ensemble.models.heads.transition import TransitionHead
from spacy_ensemble.models.network import NeuralNetwork
from spacy_ensemble.pipeline.adapters.encoder import encoder_inputs
from spacy_ensemble.pipeline.adapters.shim import one_thread
from spacy_ensemble.pipeline.docs.docbins import read_treebank
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.pipeline.loading import load
from spacy_ensemble.reports.impact import write_impact_page
from spacy_ensemble.reports.page import claim_page
from spacy_ensemble.treebank import Sentence

_LONGEST = 40  # words; the cost grows with the square
_FARTHEST = 12
_HIDDEN = ("s0L", "s1R", "b1")
_KINDS: dict[type, str] = {TransitionHead: "transition", GraphHead: "graph"}
Groups = dict[Any, list[float]]


def write_impact(
    model: PathLike | Language,
    gold: PathLike,
    output: PathLike,
    member: str | None = None,
    sentences: int = 200,
    *,
    ablate: PathLike | None = None,
    hide: Sequence[str] | None = None,
    trees: int = 200,
    epochs: int = 10,
    jobs: int | None = None,
    force: bool = False,
) -> dict[str, Any]:
    """Write a page on which words influence a member of `model`, and return its figures.

    `member` is the first parser unless named, and is measured on `sentences` of `gold`'s
    sentences. With `ablate`, a treebank, it is also retrained on `trees` of those trees for
    `epochs`, once with each position in `hide` hidden, `jobs` at a time. `force` replaces an
    `output` that was edited or is something else.
    """
    with claim_page(output, "page of impact", inputs=[gold, ablate], force=force) as page:
        sample = _sample(gold, sentences)
        nlp = load(model)
        member = _neural_member(nlp, member)
        variants = _hiding_variants(nlp, member, hide or _HIDDEN) if ablate else {}
        train = _sample(ablate, trees) if ablate else []
        figures = measure_impact(nlp, member, sample)
        if ablate:
            with tempfile.TemporaryDirectory() as folder:
                settings = {"training.max_epochs": epochs}
                setup = Setup(train, sample, Path(folder), 1, settings, Workers(jobs))
                runs = run_variants(variants, setup)
            figures["ablation"] = {name: seeds[0]["las"] for name, seeds in runs.items()}
        write_impact_page(figures, page)
        return figures


def _neural_member(nlp: Language, member: str | None) -> str:
    names = components_of(nlp.config, MEMBERS)
    member = member or next(iter(components_of(nlp.config, PARSERS) or names), "")
    if member not in names or not isinstance(nlp.get_pipe(member).network, NeuralNetwork):
        raise InputError(
            f"the model has no neural member {member!r}; its members: {', '.join(names) or 'none'}"
        )
    return member


def measure_impact(nlp: Language, member: str, gold: Sequence[Sentence]) -> dict[str, Any]:
    """Vectors are grouped by the gold tree, and scores by the member's own."""
    pipe: Any = nlp.get_pipe(member)
    words, _ = collect_votes(nlp, with_vectors(nlp, gold))
    by_distance: dict[str, Groups] = defaultdict(lambda: defaultdict(list))
    by_position: Groups = defaultdict(list)
    for doc, sentence in zip(
        words.docs, tqdm(gold, "impact", disable=None, leave=False), strict=True
    ):
        inputs, _ = encoder_inputs(pipe.model.layers[0], Words([doc]), False)
        tree, heads = pipe.predict([doc])[2].vote, sentence.heads
        with one_thread():
            shares = impact.impact_on_vectors(pipe.network, inputs)
            _add_scores(pipe.network, inputs, tree, by_position)
        for word, other in product(range(len(heads)), repeat=2):
            if 0 < abs(other - word) <= _FARTHEST:
                for group in ("all", _relation(heads, word, other)):
                    by_distance[group][other - word].append(shares[word, other])
    positions = {
        name: {"impact": float(np.mean(shares)), "count": len(shares)}
        for name, shares in by_position.items()
    }
    return {
        "member": member,
        "kind": _KINDS.get(type(pipe.network.head)),
        "sentences": len(gold),
        "vectors": {
            name: {d: float(np.mean(groups[d])) for d in sorted(groups)}
            for name, groups in by_distance.items()
        },
        "scores": dict(sorted(positions.items(), key=lambda row: -row[1]["impact"])),
    }


def _add_scores(network: NeuralNetwork, inputs: Any, tree: Vote, by_position: Groups) -> None:
    if isinstance(network.head, TransitionHead):
        for shares, at_positions in zip(
            *impact.impact_on_transitions(network, inputs, tree), strict=True
        ):
            name_of = dict(zip(at_positions.tolist(), impact.POSITIONS, strict=True))
            for word, share in enumerate(shares):
                by_position[name_of.get(word, "elsewhere")].append(share)
    elif isinstance(network.head, GraphHead):
        heads = tree.tree_heads
        for (word, other), share in np.ndenumerate(impact.impact_on_arcs(network, inputs, tree)):
            name = "dependent" if word == other else _relation(heads, word, other)
            if name == "other":
                anchors = {"dependent": word} | ({"head": heads[word] - 1} if heads[word] else {})
                gap, anchor = min((abs(other - place), anchor) for anchor, place in anchors.items())
                name = f"{anchor} ±{gap}" if gap <= 2 else "elsewhere"
            by_position[name].append(share)


def _relation(heads: list[int], word: int, other: int) -> str:
    """What `other` is to `word`; both count from 0."""
    head = heads[word]
    if head == other + 1:
        return "head"
    if heads[other] == word + 1:
        return "child"
    if heads[other] == head:
        return "sibling"
    return "grandparent" if head and heads[head - 1] == other + 1 else "other"


def _sample(path: PathLike, size: int) -> list[Sentence]:
    short = [sentence for sentence in read_treebank(path) if len(sentence) <= _LONGEST]
    if not short:
        raise InputError(f"{path}: no sentence of {_LONGEST} words or fewer")
    return short[:: max(1, len(short) // size)][:size]


def _hiding_variants(nlp: Language, member: str, positions: Sequence[str]) -> dict[str, Variant]:
    """The member with each position hidden, and with none."""
    components = nlp.config.interpolate()["components"]
    block = components[member]
    if "hide" not in block["model"] or components_of(
        nlp.config, ["frozen_transformer", "shared_encoder"]
    ):
        raise InputError(
            "the ablation needs a neural transition parser with an encoder of its own; "
            "choose one with --member"
        )
    earlier = components_of(nlp.config, MEMBERS)
    needed = (
        {name: components[name] for name in earlier[: earlier.index(member)]}
        if nlp.get_pipe(member).features
        else {}
    )
    return {
        position or "nothing": Variant(
            {**needed, member: {**block, "model": {**block["model"], "hide": position}}}
        )
        for position in (None, *positions)
    }
