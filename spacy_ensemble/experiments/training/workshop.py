"""From treebank files to a saved pipeline."""

import logging
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

from spacy.language import Language
from thinc.api import Config

from spacy_ensemble.blending.fitting import Fit
from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.training.assembly import (
    fit_pipeline_blender,
    install_members,
)
from spacy_ensemble.experiments.training.jobs import build_pipeline
from spacy_ensemble.experiments.training.presets import (
    ENCODERS,
    MEMBERS,
    components_of,
    language_of,
    load_preset,
)
from spacy_ensemble.experiments.training.text_components import learn_text_components
from spacy_ensemble.experiments.training.trainer import StackOn, Trainer
from spacy_ensemble.experiments.training.vectors import with_vectors
from spacy_ensemble.experiments.workers import Workers
from spacy_ensemble.files import PathLike, refuse_overwrite, replacing
from spacy_ensemble.pipeline.docs.docbins import read_treebank
from spacy_ensemble.pipeline.examples.corpus import TrainingData
from spacy_ensemble.pipeline.loading import load
from spacy_ensemble.treebank import Sentence
from spacy_ensemble.treebank.partitions import hold_out

logger = logging.getLogger(__name__)

_FEWEST_HELD_OUT = 20  # in a treebank too small for that, every tree is needed for learning


@dataclass(frozen=True)
class TrainingOptions:
    preset: PathLike = "ensemble"  # a name or a config file
    lang: str | None = None
    overrides: dict[str, Any] = field(default_factory=dict)  # of the config, by dotted name
    partial: bool = False
    start_from: PathLike | None = None
    stack_on: StackOn = "jackknife"
    members_folder: PathLike | None = None  # keeps finished members for later runs
    workers: Workers = Workers()


@dataclass(frozen=True)
class Corpus:
    train: list[Sentence]
    dev: list[Sentence]
    lang: str

    @classmethod
    def read(
        cls, train: Sequence[PathLike], dev: PathLike | None, options: TrainingOptions
    ) -> "Corpus":
        sentences = [s for path in train for s in read_treebank(path, partial=options.partial)]
        lang = options.lang or language_of(train[0])
        if dev is not None:
            return cls(sentences, read_treebank(dev), lang)
        rest, held_out = hold_out(sentences)
        if len(held_out) < _FEWEST_HELD_OUT:
            logger.info("Too few trees to hold any out: equal votes, and uncalibrated confidence")
            return cls(sentences, [], lang)
        logger.info("No dev file: holding out %d sentences to fit the blender", len(held_out))
        return cls(rest, held_out, lang)


class Workshop:
    """A pipeline under construction, and the trainer of its members."""

    def __init__(self, lang: str, options: TrainingOptions, folder: Path) -> None:
        config = load_preset(options.preset, options.overrides)
        start_from = {}
        if options.start_from is None:
            config["nlp"]["lang"] = lang
            self.nlp = build_pipeline(config)
        else:
            self.nlp = load(options.start_from)
            config = _continuing(config, self.nlp.config)
            names = components_of(config, (*MEMBERS, *ENCODERS))
            start_from = {
                name: self.nlp.get_pipe(name).to_bytes(exclude=["vocab"]) for name in names
            }
        if not components_of(config, MEMBERS):
            raise InputError(f"{options.start_from or options.preset} has no member to train")
        self.name = Path(options.preset).stem
        self.trainer = Trainer(
            config, folder, options.workers, options.stack_on, start_from=start_from
        )

    def prepare(self, sentences: Sequence[Sentence]) -> TrainingData:
        return with_vectors(self.nlp, sentences, keep_in=self.trainer.folder)

    def assemble(self, corpus: Corpus, members: dict[str, bytes]) -> Fit | None:
        install_members(self.nlp, members)
        learn_text_components(self.nlp, corpus.train, corpus.dev)
        return fit_pipeline_blender(self.nlp, self.prepare(corpus.dev))

    def save(self, output: PathLike, fit: Fit | None) -> None:
        save_pipeline(self.nlp, output, self.name, fit)


def train(
    files: Sequence[PathLike],
    dev: PathLike | None,
    output: PathLike,
    options: TrainingOptions | None = None,
) -> Fit | None:
    """Train a preset and save it. Returns how the members and the blend did on the dev set."""
    options = options or TrainingOptions()
    with working_folder(output, [*files, dev, options.start_from], options) as folder:
        corpus = Corpus.read(files, dev, options)
        workshop = Workshop(corpus.lang, options, folder)
        fit = workshop.assemble(corpus, workshop.trainer.train(workshop.prepare(corpus.train)))
        workshop.save(output, fit)
    return fit


def train_members(
    files: Sequence[PathLike], dev: PathLike | None, folder: PathLike, options: TrainingOptions
) -> None:
    """The slow half of `train`, which then finds the members in its `members_folder`."""
    corpus = Corpus.read(files, dev, options)
    workshop = Workshop(corpus.lang, options, Path(folder))
    workshop.trainer.train(workshop.prepare(corpus.train))


@contextmanager
def working_folder(
    output: PathLike,
    inputs: Sequence[PathLike | None],
    options: TrainingOptions,
) -> Iterator[Path]:
    """Checks `output`, and yields a folder for finished members that outlives only a failure."""
    refuse_overwrite(
        output, [path for path in (*inputs, options.members_folder) if path is not None]
    )
    if options.members_folder is not None:
        yield Path(options.members_folder)
        return
    target = Path(output).resolve()
    folder = target.with_name(f".{target.name}.unfinished")
    yield folder
    shutil.rmtree(folder, ignore_errors=True)


def save_pipeline(nlp: Language, output: PathLike, name: str, fit: Fit | None) -> None:
    nlp.meta["name"] = name
    nlp.meta["version"] = "1.0.0"
    if components_of(nlp.config, ["frozen_transformer"]):
        # `spacy package` finds the plugin by itself, but not its extra.
        needed = f"spacy-ensemble[transformers]>={version('spacy-ensemble')}"
        nlp.meta["requirements"] = sorted({*nlp.meta.get("requirements", ()), needed})
    if fit is not None:
        scores = (fit.members | fit.blends)[fit.choice]
        nlp.meta["performance"] = {f"dep_{key}": score / 100 for key, score in scores.items()}
    with replacing(output) as draft:
        nlp.to_disk(draft)


def _continuing(preset: Config, trained: Config) -> Config:
    """The trained pipeline's components, on the preset's schedule."""
    config = preset.copy()
    for section in ("nlp", "components"):
        config[section] = trained.interpolate()[section]
    return config
