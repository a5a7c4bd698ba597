"""A weighting, a decoder and a calibration: all that turns votes into trees."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from spacy_ensemble.blending.candidates import Candidates
from spacy_ensemble.blending.confidence import Calibration
from spacy_ensemble.blending.election import Outcome, elect
from spacy_ensemble.blending.label_sets import require_one_scheme
from spacy_ensemble.blending.votes import Ballot, Vote
from spacy_ensemble.blending.weightings import Weighting, Weights, make_weighting, weighting_class
from spacy_ensemble.blending.weightings.fixed import Count
from spacy_ensemble.decoding.batch import require_decoder
from spacy_ensemble.decoding.candidates import CANDIDATES
from spacy_ensemble.errors import InputError
from spacy_ensemble.files import PathLike, pack, replacing, unpack
from spacy_ensemble.treebank import NO_HEAD

FILE_NAME = "blender.safetensors"


@dataclass(frozen=True)
class Blender:
    weighting: Weighting = field(default_factory=Count)
    decoder: str = "cle"
    members: tuple[str, ...] | None = None  # those it was fitted on; None takes any
    calibration: Calibration | None = None
    plain: tuple[str, ...] = ()  # the members that had no probabilities when it was fitted
    offered: tuple[str, ...] = ()  # to the fit, whether or not they got a weight

    @property
    def idle(self) -> tuple[str, ...]:
        """The members that got no weight. Their votes may come, but are not needed."""
        return tuple(name for name in self.offered if name not in (self.members or ()))

    @classmethod
    def choose(
        cls,
        *,
        weights: Weights | None = None,
        decoder: str | None = None,
        blender: "PathLike | Blender | None" = None,
    ) -> "Blender":
        """From the options of `blend` and of the component. `blender` is what `fit` made."""
        if blender is not None and weights is not None:
            raise InputError("a fitted blender has its weights already; give those to `fit`")
        if blender is None:
            blender = cls.unfitted("count" if weights is None else weights)
        elif not isinstance(blender, Blender):
            blender = cls.load(blender)
        return blender if decoder is None else blender.with_decoder(decoder)

    def with_decoder(self, decoder: str) -> "Blender":
        require_decoder(decoder)
        return replace(self, decoder=decoder)

    @classmethod
    def unfitted(cls, weights: Weights = "count", decoder: str = "cle") -> "Blender":
        require_decoder(decoder)
        weighting = make_weighting(weights)
        if weighting.needs_gold:
            raise InputError(f"the weighting {weights!r} learns from gold trees; run `fit` first")
        return cls(weighting, decoder)

    def blend(self, ballot: Ballot) -> Vote:
        """One tree for each sentence, with each arc's confidence as its probability."""
        candidates, outcome = self.elect(ballot)
        if self.calibration is None or not len(candidates):
            return outcome.tree
        tree, confidences = outcome.tree, self.calibration(candidates, outcome)
        return Vote(tree.heads, tree.labels, confidences[:, None], tree.label_names)

    def distribution(self, ballot: Ballot) -> Vote:
        """The tree's arcs with their likeliest rivals, each word's adding up to 1."""
        candidates, outcome = self.elect(ballot)
        shares = outcome.shares.copy()
        shares[outcome.winners[outcome.winners >= 0]] = 0
        order = np.lexsort((-shares, candidates.words))
        words = candidates.words[order]
        columns = np.arange(len(order)) - candidates.offsets[words] + 1
        kept = (columns < CANDIDATES) & (shares[order] > 0)
        vote = outcome.tree.widened(CANDIDATES)
        place, rivals = (words[kept], columns[kept]), order[kept]
        vote.heads[place], vote.labels[place] = candidates.heads[rivals], candidates.labels[rivals]
        vote.probs[place] = shares[rivals]
        probs = np.where(vote.heads == NO_HEAD, 0, vote.probs + 1e-6)
        return replace(vote, probs=probs / probs.sum(axis=1, keepdims=True))

    def elect(self, ballot: Ballot) -> tuple[Candidates, Outcome]:
        if self.members is not None and tuple(ballot.votes) != self.members:
            if missing := [member for member in self.members if member not in ballot.votes]:
                raise InputError(
                    f"the blender was fitted on {', '.join(self.members)}, "
                    f"but got no vote from {', '.join(missing)}"
                )
            ballot = ballot.among(self.members)
        if self.plain:
            ballot = ballot.with_plain(self.plain)
        require_one_scheme(ballot)
        candidates = Candidates.of(ballot)
        scores = self.weighting.score(candidates) if len(candidates) else np.zeros(0)
        return candidates, elect(candidates, scores, self.weighting.labels_add_up, self.decoder)

    def to_bytes(self, **notes: Any) -> bytes:
        """`notes` are JSON values to store along."""
        state = self.weighting.state
        arrays = {f"weighting.{k}": v for k, v in state.items() if isinstance(v, np.ndarray)}
        settings: dict[str, Any] = {
            "weighting": self.weighting.name,
            "state": {k: v for k, v in state.items() if not isinstance(v, np.ndarray)},
            "decoder": self.decoder,
            "members": self.members,
            "plain": self.plain,
            "offered": self.offered,
            **notes,
        }
        if self.calibration is not None:
            settings["calibration"] = {
                k: v for k, v in vars(self.calibration).items() if k[0] != "_"
            }
            arrays["calibration"] = settings["calibration"].pop("weights")
        return pack(settings, arrays)

    @classmethod
    def from_bytes(cls, data: bytes, source: PathLike = "the blender") -> "Blender":
        settings, arrays = unpack(data, source)
        if not {"weighting", "state", "decoder", "members"} <= settings.keys():
            raise InputError(f"{source}: not a blender; it may be another component's file")
        members = settings["members"] and tuple(settings["members"])
        calibration, plain = None, settings.get("plain", ())
        if "calibration" in settings:
            calibration = Calibration(arrays.pop("calibration"), **settings["calibration"])
            if "plain" not in settings and calibration.saw_only_plain_votes(len(members)):
                plain = members  # format 1 does not say
        state = settings["state"] | {k.removeprefix("weighting."): v for k, v in arrays.items()}
        return cls(
            weighting_class(settings["weighting"])(**state),
            settings["decoder"],
            members,
            calibration,
            tuple(plain),
            tuple(settings.get("offered", ())),
        )

    def save(self, folder: PathLike) -> None:
        with replacing(Path(folder, FILE_NAME)) as draft:
            draft.write_bytes(self.to_bytes())

    @classmethod
    def load(cls, folder: PathLike) -> "Blender":
        path = Path(folder, FILE_NAME)
        if not path.is_file():
            raise InputError(f"{folder}: not a blender; {FILE_NAME} is missing")
        return cls.from_bytes(path.read_bytes(), path)
