import json
from collections import Counter

import conllu
import pytest
import spacy
from toy import toy_treebank

import spacy_ensemble
from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.transfer.cutting_point import crossing_of
from spacy_ensemble.experiments.transfer.similarity import Wals, agic17_weights, kl_pos
from spacy_ensemble.experiments.transfer.sources import read_sources
from spacy_ensemble.treebank import Column, Sentence, write_sentences

SHORT = "--set", "training.max_epochs=8", "--jobs", 1


def mirrored(sentence):
    mirror = Sentence.from_forms(sentence.forms[::-1])
    mirror[Column.UPOS] = sentence[Column.UPOS][::-1]
    mirror.set_tree(
        [h and len(sentence) + 1 - h for h in sentence.heads[::-1]], sentence.labels[::-1]
    )
    return mirror


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """A source like the target, one with the opposite word order, and the target's own treebank."""
    folder = tmp_path_factory.mktemp("world")
    trees = toy_treebank(80, 3)
    write_sentences(trees, folder / "sources/UD_Near/de_x-ud-train.conllu")
    write_sentences(map(mirrored, trees), folder / "sources/UD_Far/fi_x-ud-dev.conllu.gz")
    write_sentences(trees, folder / "sources/UD_Same/en_x-ud-train.conllu")
    write_sentences(toy_treebank(6, 4), folder / "en-ud-sample.conllu")
    return folder


@pytest.fixture
def transfer(cli, world, tmp_path):
    def run(*options):
        sources = "--source", world / "sources", "--cache", world / "cache"
        return json.loads(
            cli("transfer", *sources, "-o", tmp_path / "model", *SHORT, "--json", *options).stdout
        )

    return run


def test_transfer_decides_and_writes_an_ordinary_pipeline(
    cli, las, transfer, world, toy_files, tmp_path
):
    result = transfer("--sample", world / "en-ud-sample.conllu")
    near, far = result["members"]["Near"], result["members"]["Far"]
    assert "Same" not in result["members"] and len(result["strategies"]) == 6
    assert near["kl_pos"] < far["kl_pos"] and near["weight"] > far["weight"]
    cli("parse", tmp_path / "model", toy_files.test, "-o", tmp_path / "out.conllu")
    assert las(toy_files.test, tmp_path / "out.conllu") > 85
    (scores,) = spacy_ensemble.evaluate(toy_files.test, tmp_path / "out.conllu").values()
    assert scores["calibration_error"] < 0.1
    meta = json.loads((tmp_path / "model/meta.json").read_bytes())
    assert meta["scores"][0]["las"] == result["strategies"][result["choice"]]["las"]
    assert "UD_Near" in [source["name"] for source in meta["sources"]]
    assert (
        "needs UPOS tags"
        in cli("parse", tmp_path / "model", "-", stdin="I saw it.", status=1).stderr
    )
    with pytest.raises(InputError, match="reads upos tags"):
        spacy.load(tmp_path / "model")("I saw it.")


def test_tagged_text_alone_gives_a_parser_for_raw_text(transfer, toy_files, tmp_path, world):
    assert transfer("--tagged", toy_files.dev, "--tagger")["choice"] == "rz15"
    assert len(list((world / "cache").iterdir())) == 2
    doc = spacy.load(tmp_path / "model")("The dog likes the cats.")
    assert [token.dep_ for token in doc] == ["det", "nsubj", "ROOT", "det", "obj", "punct"]


def test_a_tagger_from_the_sample_alone_is_cross_validated_too(transfer, world):
    write_sentences(toy_treebank(3, 4), sample := world / "en-ud-three.conllu")
    result = transfer("--sample", sample, "--tagger")
    assert result["strategies"]["tgtlas"]["las"] < result["members"]["Near"]["sample_las"] - 5


def test_python_takes_token_lists_and_a_named_strategy_is_calibrated(world, tmp_path):
    """The only source has the opposite word order, so it is sure of itself and mostly wrong."""
    sample = conllu.parse((world / "en-ud-sample.conllu").read_text())
    result = spacy_ensemble.transfer(
        world / "sources/UD_Far",
        tmp_path / "model",
        sample=sample,
        lang="en",
        strategy="rz15",
        cache=world / "cache",
        settings={"training.max_epochs": 8},
        jobs=1,
    )
    assert list(result.strategies) == ["rz15"]
    write_sentences(toy_treebank(30, 9), gold := tmp_path / "gold.conllu")
    spacy_ensemble.parse_files(tmp_path / "model", gold, output=tmp_path / "out.conllu", jobs=1)
    scores = spacy_ensemble.evaluate(gold, tmp_path / "out.conllu")["out"]
    assert scores["las"] < 70 and scores["calibration_error"] < 0.2


@pytest.mark.parametrize(
    ("file", "target"),
    [
        ("UD_English-EWT/train.conllu", "en"),
        ("UD_North_Sami-Giella/train.conllu", "sme"),
        ("UD_Upper_Sorbian-UFAL/all.conllu", "hsb"),
        ("Turkish/train.conllu", "tr"),
        ("pt_bosque/train.conllu", "pt-BR"),
        ("mine/no_bokmaal-ud-train.conllu", "nb"),
        ("mine/kmr_mg-ud-train.conllu", "ku"),
    ],
)
def test_the_target_language_is_no_source_under_any_name(tmp_path, file, target):
    for path in (file, "UD_Old_English-Cairo/train.conllu"):
        write_sentences(toy_treebank(2), tmp_path / path)
    assert [source.language for source in read_sources([tmp_path], target)] == ["ang"]


def test_wals_finds_a_language_under_the_code_of_a_variety(tmp_path):
    listed = "eng nob als uzn azj pst gug pes cmn bxm arb swh ind".split()
    (tmp_path / "languages.csv").write_text(
        "ID,ISO_codes\n" + "".join(f"{c},{c}\n" for c in listed)
    )
    values = (f"{code},{feature},{code}\n" for code in listed for feature in range(10))
    (tmp_path / "values.csv").write_text("Language_ID,Parameter_ID,Value\n" + "".join(values))
    wals = Wals(tmp_path)
    pairs = zip(
        "en no sq uz az ps gn fa zh bxr ar sw ms nb nn".split(),
        [*listed, "nob", "nob"],
        strict=True,
    )
    assert {wals.distance(*pair) for pair in pairs} == {0} and wals.distance("no", "en") == 1


def test_no_source_hides_another_of_its_name(world, tmp_path):
    assert len(read_sources([world / "sources", world / "sources/UD_Near"], "en")) == 2
    write_sentences(toy_treebank(3), tmp_path / "Near/nl_x-ud-train.conllu")
    with pytest.raises(InputError, match="two sources of one name"):
        read_sources([world / "sources", tmp_path], "en")


def test_the_cutting_point_is_plotted(cli, world, toy_files, tmp_path):
    options = (
        "--source",
        world / "sources",
        "--cache",
        world / "cache",
        "--words",
        20,
        "--words",
        200,
        *SHORT,
    )
    curves = json.loads(
        cli(
            "cutting-point",
            toy_files.train,
            toy_files.test,
            *options,
            "-o",
            tmp_path / "x.html",
            "--json",
        ).stdout
    )
    few, many = curves["las"]["mono"].values()
    assert few < many and "<svg" in (tmp_path / "x.html").read_text()
    assert crossing_of({100: 40, 400: 60}, {100: 50, 400: 50}) == 200
    assert crossing_of({100: 40}, {100: 50}) is None


def test_similarities(shared_data):
    wals = Wals(shared_data / "wals")
    assert (
        wals.distance("sme", "fi") < wals.distance("sme", "zh")
        and wals.distance("zzz", "fi") is None
    )
    assert kl_pos(Counter({"abc": 9}), Counter({"abc": 10**6})) == pytest.approx(0, abs=1e-3)
    near, far, unknown = agic17_weights([1, 1, 1], [0.1, 0.6, None])
    assert near > unknown > far
