import json

import pytest

from spacy_ensemble.experiments.studies.designs import STUDIES
from spacy_ensemble.experiments.studies.running import Variant, summarise


@pytest.fixture
def study(cli, toy_files, tmp_path_factory):
    def run(name, only="", epochs=8):
        options = "--only", only, "--seeds", 1, "--epochs", epochs, "--jobs", 1, "--json"
        folder = tmp_path_factory.getbasetemp() / "studies"
        return json.loads(
            cli("study", name, toy_files.dev, toy_files.test, "--members", folder, *options).stdout
        )

    return run


def test_every_family_learns(study):
    rows = study("families")["families"]
    assert list(rows) == list(STUDIES["families"]())
    assert min(row["supertags"] for row in rows.values()) > 70
    assert min(row["las"] for name, row in rows.items() if name != "supertagger") > 80
    assert rows["transition, beam 8"]["gain"] >= 0


@pytest.mark.parametrize(
    ("name", "only"),
    [
        (
            "stacking",
            r"^BiLSTM (graph \+ supertags and|transition .*Model 2|.*gold)",
        ),
        ("stacking", r"^linear .* \+ gold"),
        ("blends", "BiLSTM, 3"),
        ("extra-voters", "supertagger|scheme"),
        ("multi-task", "graph, shared"),
        ("feature-sets", "plain transition, ext"),
    ],
)
def test_the_other_studies_run(study, name, only):
    rows = study(name, only)[name]
    assert rows and all(row["las"] > (95 if "gold" in title else 80) for title, row in rows.items())


def test_a_scheme_is_scored_in_itself_and_in_ud(study):
    tables = study("schemes", "^row-punct-aux")
    overall = next(iter(tables.values()))["row-punct-aux"]
    assert min(overall["las"], overall["las_in_ud"]) > 80
    assert any(title.startswith("punctuation members") for title in tables)


def test_six_seeds_bring_a_rank_sum_test():
    variants = {"base": Variant({}), "new": Variant({}, baseline="base")}
    runs = {
        name: [{"las": start + seed} for seed in range(6)]
        for name, start in (("base", 50), ("new", 60))
    }
    row = dict(summarise(variants, runs))["new"]
    assert row["gain"] == 10 and row["p_value"] == pytest.approx(0.0039, abs=1e-4)


@pytest.mark.parametrize(
    ("member", "deciding"),
    [("graph_parser", {"head", "dependent"}), ("transition_parser", {"s0", "s1", "b0"})],
)
def test_impact_is_greatest_nearby_and_at_the_scorers_own_positions(
    cli, toy_model, toy_files, tmp_path, member, deciding
):
    page = tmp_path / "impact.html"
    figures = json.loads(
        cli(
            "impact",
            toy_model,
            toy_files.test,
            "-o",
            page,
            "--member",
            member,
            "--sentences",
            15,
            "--json",
        ).stdout
    )
    assert figures["vectors"]["all"]["1"] > figures["vectors"]["all"]["5"] > 0
    assert next(iter(figures["scores"])) in deciding
    assert page.read_text().count("<svg") == 3


def test_the_ablation_retrains_with_and_without_the_position(cli, toy_model, toy_files, tmp_path):
    options = (
        "--ablate",
        toy_files.train,
        "--hide",
        "s0",
        "--trees",
        30,
        "--epochs",
        4,
        "--sentences",
        15,
        "--jobs",
        1,
        "--json",
    )
    command = "impact", toy_model, toy_files.test, "-o", tmp_path / "impact.html", *options
    ablation = json.loads(cli(*command, "--member", "transition_parser").stdout)["ablation"]
    assert min(ablation.values()) > 60 and ablation["s0"] != ablation["nothing"]
    assert "needs a neural transition parser" in cli(*command, status=1).stderr
