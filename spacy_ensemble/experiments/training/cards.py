"""Saves a pipeline with its credits and scores, in `meta.json` and in a card, `README.md`."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

from spacy.language import Language
from tabulate import tabulate

from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.credits import UNKNOWN_LICENSE, Credit
from spacy_ensemble.experiments.training.presets import components_of
from spacy_ensemble.files import PathLike
from spacy_ensemble.outputs import Output

PIPELINE = "pipeline"  # its kind of output

_SPACY_NAMES = {
    "dep_uas": "uas",
    "dep_las": "las",
    "pos_acc": "upos",
    "tag_acc": "xpos",
    "lemma_acc": "lemmas",
    "token_f": "words",
    "sents_f": "sentences",
}


def save_pipeline(
    nlp: Language,
    output: Output,
    *,
    name: str,
    credits: Sequence[Credit] = (),
    scores: Sequence[dict[str, Any]] = (),
    teacher: str | None = None,
    given: Mapping[str, Any] | None = None,
) -> None:
    """Earlier credits stay. Earlier scores go, since they were another pipeline's."""
    meta, given = nlp.meta, dict(given or {})
    meta["name"], meta["version"] = name, "1.0.0"
    sources = [*meta.get("sources", ()), *map(asdict, credits), *given.pop("sources", ())]
    meta["sources"] = list({source["name"]: source for source in sources}.values())
    licenses = dict.fromkeys(source.get("license") for source in meta["sources"])
    meta["license"] = (
        "" if len(licenses) != 1 or UNKNOWN_LICENSE in licenses else next(iter(licenses))
    )
    if teacher:
        meta["teacher"] = teacher
    meta["scores"] = list(scores)
    # spaCy's own field has room for one set: the last, which is on raw text if any is.
    last = scores[-1] if scores else {}
    meta["performance"] = {new: last[old] / 100 for new, old in _SPACY_NAMES.items() if old in last}
    meta["description"] = "A dependency parser from spacy-ensemble." + (
        f" Its scores are on the {last['input']} of {last['set']}." if last else ""
    )
    if components_of(nlp.config, ["frozen_transformer"]):
        # `spacy package` finds the plugin by itself, but not its extra.
        needed = f"spacy-ensemble[transformers]>={version('spacy-ensemble')}"
        meta["requirements"] = sorted({*meta.get("requirements", ()), needed})
    meta.update(given)
    with output.draft() as draft:
        nlp.to_disk(draft)
        (draft / "README.md").write_text(_card(nlp), "utf-8")


def read_meta(meta: PathLike | dict[str, Any] | None) -> dict[str, Any]:
    """Checked before training, so that no mistake in it costs a finished pipeline."""
    if not meta:
        return {}
    try:
        found = meta if isinstance(meta, dict) else json.loads(Path(meta).read_bytes())
        given = dict(json.loads(json.dumps(found)))
        if "sources" in given:
            given["sources"] = [asdict(Credit(**source)) for source in given["sources"]]
    except (ValueError, TypeError) as error:
        raise InputError(f"{meta}: not the JSON of a pipeline's meta ({error})") from None
    return given


def describe_teacher(nlp: Language) -> str:
    names = components_of(nlp.config, ["frozen_transformer"])
    transformers = [str(nlp.get_pipe_config(name)["model"]) for name in names]
    # Of a local folder, only its name is anyone else's business.
    on = "".join(
        f" on {name if name.count('/') == 1 else name.rpartition('/')[2]}" for name in transformers
    )
    return f"{nlp.lang}_{nlp.meta['name']}{on}"


def _card(nlp: Language) -> str:
    meta = nlp.meta
    parts = [
        f"# A dependency parser for `{nlp.lang}`",
        f"Made with spacy-ensemble. Components: {', '.join(nlp.pipe_names)}.",
        f"Licence: {meta['license'] or 'see those of its sources'}.",
    ]
    if meta.get("notes"):
        parts.append(str(meta["notes"]))
    if "teacher" in meta:
        parts.append(f"It learned from text that its teacher labelled: {meta['teacher']}.")
    if meta["sources"]:
        rows = [
            [source.get(key) for key in ("name", "license", "author")] for source in meta["sources"]
        ]
        parts += ["## Sources", tabulate(rows, ["Source", "Licence", "Made by"], "github")]
    if meta["scores"]:
        columns = list(dict.fromkeys(key for row in meta["scores"] for key in row))
        rows = [list(map(row.get, columns)) for row in meta["scores"]]
        formats = [".3f" if key == "calibration_error" else ".2f" for key in columns]
        parts += [
            "## Scores",
            "They are the CoNLL 2018 scorer's. The blender and the confidence were fitted on the "
            "dev set, so its scores are a little optimistic.",
            tabulate(rows, columns, "github", floatfmt=formats),
        ]
    return "\n\n".join(parts) + "\n"
