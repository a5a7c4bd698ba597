"""A pipeline under construction, and the trainer of its members."""

from collections.abc import Sequence
from pathlib import Path

from spacy.training.initialize import load_vectors_into_model

from spacy_ensemble.blending.fitting import Fit
from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.credits import Credit
from spacy_ensemble.experiments.training.adaptation import starting_point
from spacy_ensemble.experiments.training.assembly import fit_pipeline_blender, install_members
from spacy_ensemble.experiments.training.cards import save_pipeline
from spacy_ensemble.experiments.training.corpus import FEWEST_TO_REFIT, Corpus
from spacy_ensemble.experiments.training.jobs import build_pipeline
from spacy_ensemble.experiments.training.options import TrainingOptions
from spacy_ensemble.experiments.training.presets import (
    ANY_LANGUAGE,
    ENCODERS,
    MEMBERS,
    component,
    components_of,
    load_preset,
)
from spacy_ensemble.experiments.training.scores import score_pipeline
from spacy_ensemble.experiments.training.text_components import learn_text_components
from spacy_ensemble.experiments.training.trainer import Trainer
from spacy_ensemble.experiments.training.vectors import with_vectors
from spacy_ensemble.outputs import Output
from spacy_ensemble.pipeline.examples.corpus import TrainingData
from spacy_ensemble.treebank import Sentence


class Workshop:
    def __init__(self, lang: str, options: TrainingOptions, folder: Path) -> None:
        """`lang` holds unless the options or the config name one. `folder` keeps finished work."""
        self.options = options
        start_from = {}
        if options.start_from is None:
            config = load_preset(options.preset, options.overrides, options.transformer)
            if options.lang or config["nlp"].get("lang") in (None, ANY_LANGUAGE):
                config["nlp"]["lang"] = options.lang or lang
            self.nlp = build_pipeline(config)
            self.name = Path(options.preset).stem
            if vectors := self.nlp.config.interpolate()["initialize"]["vectors"]:
                load_vectors_into_model(self.nlp, vectors)
        else:
            self.nlp, config = starting_point(options)
            self.name = self.nlp.meta["name"]
            names = components_of(config, (*MEMBERS, *ENCODERS))
            start_from = {
                name: self.nlp.get_pipe(name).to_bytes(exclude=["vocab"]) for name in names
            }
        if not components_of(config, MEMBERS):
            raise InputError(f"{options.start_from or options.preset} has no member to train")
        transformer = component(self.nlp, "frozen_transformer")
        self.trainer = Trainer(
            config,
            folder,
            workers=options.workers,
            stack_on=options.stack_on,
            start_from=start_from,
            vectors_from=transformer.vectors.fingerprint if transformer else "",
        )

    @property
    def needs_teacher(self) -> bool:
        return "student" in self.trainer.config and self.options.start_from is None

    def prepare(self, sentences: Sequence[Sentence]) -> TrainingData:
        return with_vectors(self.nlp, sentences, keep_in=self.trainer.folder)

    def assemble(self, corpus: Corpus, members: dict[str, bytes]) -> Fit | None:
        adapting = self.options.start_from is not None
        install_members(self.nlp, members)
        learn_text_components(
            self.nlp, corpus.train, corpus.dev, adapting=adapting, tokenizer=self.options.tokenizer
        )
        pipe = component(self.nlp, "ensemble_blender")
        if adapting and pipe and pipe.blender.calibration and len(corpus.dev) < FEWEST_TO_REFIT:
            return None
        return fit_pipeline_blender(self.nlp, self.prepare(corpus.dev))

    def save(
        self,
        output: Output,
        corpus: Corpus,
        *,
        credits: Sequence[Credit] = (),
        teacher: str | None = None,
    ) -> None:
        sets = (corpus.dev, corpus.dev_name), (corpus.test, corpus.test_name)
        with self.nlp.memory_zone():  # keeps their words out of the saved vocabulary
            scores = [
                row
                for sentences, name in sets
                for row in score_pipeline(self.nlp, self.prepare(sentences), name)
            ]
        save_pipeline(
            self.nlp,
            output,
            name=self.name,
            credits=[*corpus.credits, *credits],
            scores=scores,
            teacher=teacher,
            given=self.options.meta,
        )
