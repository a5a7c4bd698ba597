"""The package's front door."""

import inspect
import os
import subprocess
import sys
from pathlib import Path

import pytest
import typer.main

import spacy_ensemble
from spacy_ensemble.cli import app

FUNCTIONS = {
    "train": "train",
    "distill": "distill",
    "transfer": "transfer",
    "parse": "parse_files",
    "blend": "blend_files",
    "fit": "fit_files",
    "evaluate": "evaluate",
}


def test_every_public_name_is_documented():
    page = (Path(__file__).parent.parent / "docs/api.md").read_text("utf-8")
    for name in spacy_ensemble.__all__:
        assert getattr(spacy_ensemble, name).__doc__ and f"| `{name}" in page


@pytest.mark.parametrize(("command", "function"), FUNCTIONS.items())
def test_a_function_takes_all_its_commands_options(command, function):
    parameters = typer.main.get_command(app).commands[command].params
    options = {option.name for option in parameters if not getattr(option, "hidden", False)}
    keywords = inspect.signature(getattr(spacy_ensemble, function)).parameters
    assert options - {"as_json"} <= set(keywords)


@pytest.mark.parametrize(("given", "expected"), [({}, "1"), ({"ORT_DISABLE_TELEMETRY": "0"}, "0")])
def test_importing_is_light_and_turns_usage_reports_off_unless_asked(given, expected):
    script = (
        "import os, sys, spacy_ensemble; spacy_ensemble.evaluate\n"
        "print(os.environ['ORT_DISABLE_TELEMETRY'], os.environ['RAY_USAGE_STATS_ENABLED'])\n"
        "print({'torch', 'spacy', 'onnxruntime'} & set(sys.modules))"
    )
    clean = {k: v for k, v in os.environ.items() if not k.startswith(("ORT_", "RAY_"))}
    printed = subprocess.check_output([sys.executable, "-c", script], env=clean | given, text=True)
    assert printed.split() == [expected, "0", "set()"]
