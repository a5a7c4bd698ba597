"""`train` and `distill`, as users call them."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from spacy_ensemble.blending.fitting import Fit
from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.credits import text_credit
from spacy_ensemble.experiments.parsing.chunks import InputFormat
from spacy_ensemble.experiments.training.cards import PIPELINE, read_meta
from spacy_ensemble.experiments.training.corpus import Corpus, paths_in
from spacy_ensemble.experiments.training.distillation import RawText, label, teach, teacher_workshop
from spacy_ensemble.experiments.training.options import (
    Settings,
    StackOn,
    TrainingOptions,
    config_overrides,
)
from spacy_ensemble.experiments.training.presets import ANY_LANGUAGE
from spacy_ensemble.experiments.training.text_components import TokenizerChoice
from spacy_ensemble.experiments.training.tri_training import tri_train
from spacy_ensemble.experiments.training.workshop import Workshop
from spacy_ensemble.experiments.workers import choose_workers
from spacy_ensemble.files import STANDARD_STREAM, PathLike, as_paths
from spacy_ensemble.outputs import Output, claim
from spacy_ensemble.pipeline.loading import Model, load
from spacy_ensemble.treebank import Source

Texts = PathLike | Iterable[PathLike] | None


def train(
    treebank: Source,
    dev: Source | None = None,
    output: PathLike | None = None,
    *,
    test: Source | None = None,
    preset: PathLike = "ensemble",
    lang: str | None = None,
    raw: Texts = None,
    raw_format: InputFormat = "auto",
    start_from: Model | None = None,
    transformer: str | None = None,
    tokenizer: TokenizerChoice = "auto",
    partial: bool = False,
    stack_on: StackOn = "jackknife",
    members: PathLike | None = None,
    members_only: bool = False,
    meta: PathLike | dict[str, Any] | None = None,
    epochs: int | None = None,
    seed: int | None = None,
    settings: Settings = None,
    jobs: int | None = None,
    ray: str | None = None,
    gpu_id: int = -1,
    force: bool = False,
) -> Fit | None:
    """Train a pipeline, and save it in the folder `output`.

    Returns how its members and their blend did on the dev set, or None if no blender was fitted.

    treebank: CoNLL or `.spacy` files, or `conllu` TokenLists.
    dev: trees to fit the blender on; by default, a part of `treebank`.
    test: trees that are only scored, for the pipeline's card.
    preset: `ensemble`, `accurate`, `fast`, `teacher` or a config file.
    lang: spaCy's language code; by default the config's, or else the file name's.
    raw, raw_format: unannotated text to learn from as well, in a format of `parse_files`.
    start_from: a trained pipeline to adapt (`--from`). It is not changed.
    transformer: a Hugging Face name or folder, in place of the preset's.
    tokenizer: `learned`, `spacy`, or `auto` for the better of them.
    partial: accept open heads, and take only the checked arcs of a file from `review`.
    stack_on: what stacked members see in training.
    members: a folder that keeps finished members for later runs.
    members_only: write only the members to `output`, for a later `members`.
    meta: a JSON file or a dict with `name`, `license`, further `sources` and the like.
    epochs, seed, settings: change the config; `settings` maps dotted names to values (`--set`).
    jobs, ray, gpu_id: local processes, a Ray cluster's address, or a GPU.
    force: replace an `output` that is not an unedited pipeline.
    """
    options = TrainingOptions(
        preset=preset,
        lang=lang,
        overrides=config_overrides(settings, epochs=epochs, seed=seed),
        partial=partial,
        start_from=start_from,
        stack_on=stack_on,
        transformer=transformer,
        tokenizer=tokenizer,
        meta=read_meta(meta),
        workers=choose_workers(jobs=jobs, ray=ray, gpu_id=gpu_id),
    )
    output, texts = _required(output), _existing(raw)
    if members_only:
        if texts or members:
            raise InputError("--members-only goes with neither --raw nor --members")
        corpus = Corpus.read(treebank, dev, test, options)
        workshop = Workshop(corpus.lang, options, Path(output))
        if workshop.needs_teacher:
            workshop = teacher_workshop(workshop)
        workshop.trainer.train(workshop.prepare(corpus.train))
        return None
    inputs = [*paths_in(treebank, dev, test), *texts, start_from, members, preset, transformer]
    with claim(output, PIPELINE, inputs=inputs, force=force, folder=True) as place:
        corpus = Corpus.read(treebank, dev, test, options)
        workshop = Workshop(corpus.lang, options, Path(members or place.workspace))
        if workshop.needs_teacher:
            labels = label(workshop, None, corpus, _raw_text(texts, raw_format, None, place))
            return teach(workshop, labels, corpus, place)
        if texts:
            trained = tri_train(workshop, corpus, texts, raw_format)
        else:
            trained = workshop.trainer.train(workshop.prepare(corpus.train))
        fit = workshop.assemble(corpus, trained)
        workshop.save(place, corpus, credits=[text_credit(Path(text)) for text in texts])
    return fit


def distill(
    teacher: Model,
    treebank: Source,
    dev: Source | None = None,
    output: PathLike | None = None,
    *,
    test: Source | None = None,
    raw: Texts = None,
    raw_format: InputFormat = "auto",
    labelled: PathLike | None = None,
    preset: PathLike = "fast",
    lang: str | None = None,
    tokenizer: TokenizerChoice = "auto",
    meta: PathLike | dict[str, Any] | None = None,
    epochs: int | None = None,
    seed: int | None = None,
    settings: Settings = None,
    jobs: int | None = None,
    ray: str | None = None,
    gpu_id: int = -1,
    force: bool = False,
) -> Fit | None:
    """Teach one small, fast parser what `teacher` knows, and save it in the folder `output`.

    A killed run goes on where it stopped. The result and the other options are as in `train`.

    teacher: a pipeline of this package, by name or folder, or loaded.
    raw, raw_format: unannotated text for the teacher to label. The more, the better.
    labelled: the folder that keeps the labelled text for further students; by default
        `OUTPUT-labelled`.
    """
    options = TrainingOptions(
        preset=preset,
        lang=lang,
        overrides=config_overrides(settings, epochs=epochs, seed=seed),
        tokenizer=tokenizer,
        meta=read_meta(meta),
        workers=choose_workers(jobs=jobs, ray=ray, gpu_id=gpu_id),
    )
    output, texts = _required(output), _existing(raw)
    inputs = [teacher, *paths_in(treebank, dev, test), *texts, labelled, preset]
    with claim(output, PIPELINE, inputs=inputs, force=force, folder=True) as place:
        corpus = Corpus.read(treebank, dev, test, options)
        nlp = load(teacher)
        language = nlp.lang if corpus.lang == ANY_LANGUAGE else corpus.lang
        student = Workshop(language, options, place.workspace)
        labels = label(student, nlp, corpus, _raw_text(texts, raw_format, labelled, place))
        del nlp
        return teach(student, labels, corpus, place)


def _required(output: PathLike | None) -> PathLike:
    if output is None:
        raise InputError("name the folder to write, with `output`")
    return output


def _existing(raw: Texts) -> list[PathLike]:
    """A missing text must not show only once the members have trained."""
    paths = [] if raw is None else as_paths(raw)
    for path in paths:
        if str(path) != STANDARD_STREAM and not Path(path).exists():
            raise InputError(f"{path}: no such file")
    return paths


def _raw_text(
    paths: list[PathLike], input_format: InputFormat, labelled: PathLike | None, place: Output
) -> RawText:
    folder = labelled or (f"{place.path}-labelled" if paths else place.workspace)
    return RawText(paths, input_format, Path(folder))
