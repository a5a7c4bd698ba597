"""Options that several commands have."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

Jobs = Annotated[
    int | None,
    Option("--jobs", "-j", min=1, help="Processes; default: one a core, or one on a GPU."),
]
Ray = Annotated[str | None, Option("--ray", help="Run on the Ray cluster at this address.")]
GpuId = Annotated[int, Option(help="Use this GPU; -1 is the CPU.")]

Dev = Annotated[
    Path | None, Option(help="Gold trees to fit the blender on; default: part of TRAIN.")
]
Preset = Annotated[str, Option(help="ensemble, accurate, fast, teacher, or a config file.")]
Lang = Annotated[str | None, Option(help="spaCy's language code; default: from the file name.")]
Epochs = Annotated[
    int | None, Option(min=1, help="Passes over the data, in place of the preset's.")
]
Seed = Annotated[
    int | None, Option(help="The same seed gives the same result; default: the config's.")
]
Settings = Annotated[
    list[str] | None, Option("--set", help="Change the config: SECTION.KEY=VALUE.")
]
Raw = Annotated[
    list[Path] | None, Option(help="Unannotated text to learn from as well; may be repeated.")
]
Test = Annotated[Path | None, Option(help="Gold trees that are only scored, for the model card.")]
Meta = Annotated[
    str | None, Option(help="A JSON file with the name, licence and further sources for the card.")
]
Tokenizer = Annotated[
    Literal["auto", "learned", "spacy"], Option(help="auto keeps the better of the two.")
]
RawFormat = Annotated[
    Literal["auto", "conll", "text", "lines", "tokens", "documents", "jsonl"],
    Option(help="As `parse --format`."),
]

Sources = Annotated[
    list[Path], Option("--source", help="Treebank folders, or folders that hold them.")
]
SourceCache = Annotated[
    Path | None, Option(help="Where trained sources are kept; default: ~/.cache.")
]

KeepEnhanced = Annotated[bool, Option("--keep-enhanced", help="Keep DEPS and empty nodes.")]
Votes = Annotated[bool, Option("--votes", help="Write each member's arc to MISC, for `review`.")]
MinArcConfidence = Annotated[float, Option(min=0, max=1, help="Leave less sure heads open (_).")]
MinTreeConfidence = Annotated[float, Option(min=0, max=1, help="Leave less sure sentences out.")]
SkipLong = Annotated[bool, Option("--skip-long", help="Copy sentences over 2,000 words unparsed.")]
