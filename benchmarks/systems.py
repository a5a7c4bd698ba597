"""The parsers under comparison, behind one interface. Each can train itself."""

import subprocess
import sys
from pathlib import Path

import spacy
from spacy.tokens import Doc

from spacy_ensemble.treebank import Column, Sentence
from spacy_ensemble.treebank.conll import sentences_in


def run(*arguments):
    subprocess.run([sys.executable, "-m", *map(str, arguments)], check=True, stdout=sys.stderr)


class SpacyPipeline:
    """`prepare` is not timed; `parse` is."""

    left_out = ("treebank_lemmatizer",)

    def __init__(self, name, folder):
        self.name, self.folder = name, folder

    @property
    def path(self):
        return self.folder

    def train(self, files, lang, raw):
        teacher = self.folder.with_name("accurate")
        data = [files["train"], "--dev", files["dev"], "-o", self.folder]
        if self.name == "fast" and teacher.exists():
            text = ["--raw", raw, "--raw-format", "tokens"] if raw else []
            run("spacy_ensemble", "distill", teacher, *data, *text)
        else:
            run("spacy_ensemble", "train", *data, "--preset", self.name)

    def load(self):
        self.nlp = spacy.load(self.path)
        self.off = [name for name in self.left_out if name in self.nlp.pipe_names]

    def prepare(self, sentences):
        return [
            Doc(self.nlp.vocab, s.forms, sent_starts=[True] + [False] * (len(s) - 1))
            for s in sentences
        ]

    def parse(self, docs):
        return list(self.nlp.pipe(docs, disable=self.off))

    def trees(self, docs):
        for doc in docs:
            heads = [0 if token.head == token else token.head.i + 1 for token in doc]
            yield heads, [token.dep_ for token in doc]


class StockParser(SpacyPipeline):
    """spaCy's efficiency config, trained to convergence; timed as `tok2vec` + `parser`."""

    left_out = ("morphologizer",)

    @property
    def path(self):
        return self.folder / "model-best"

    def train(self, files, lang, raw):
        self.folder.mkdir(parents=True)
        config, paths = self.folder / "config.cfg", []
        run(
            "spacy",
            "init",
            "config",
            config,
            "-l",
            lang,
            "-p",
            "morphologizer,parser",
            "-o",
            "efficiency",
        )
        for part in ("train", "dev"):
            run("spacy", "convert", files[part], self.folder, "-n", 10, "-c", "conllu")
            paths += [f"--paths.{part}", self.folder / f"{files[part].stem}.spacy"]
        run("spacy", "train", config, "-o", self.folder, *paths)


class UDPipe:
    """UDPipe 1's tagger and swap parser."""

    def __init__(self, name, folder, iterations):
        self.name, self.folder, self.iterations = name, folder, iterations

    def train(self, files, lang, raw):
        from ufal import udpipe

        reader, trees, sentence = (
            udpipe.InputFormat.newConlluInputFormat(),
            udpipe.Sentences(),
            udpipe.Sentence(),
        )
        reader.setText(files["train"].read_text("utf-8"))
        while reader.nextSentence(sentence):
            trees.push_back(sentence)
            sentence = udpipe.Sentence()
        rounds = f"iterations={self.iterations}"
        tagger, parser = (
            f"{rounds};use_lemma=0;provide_lemma=0",
            f"{rounds};transition_system=swap;transition_oracle=static_lazy",
        )
        model = udpipe.Trainer.train(
            "morphodita_parsito", trees, udpipe.Sentences(), "none", tagger, parser
        )
        self.folder.mkdir(parents=True)
        (self.folder / "model").write_bytes(model)

    def load(self):
        from ufal import udpipe

        self.model = udpipe.Model.load(str(self.folder / "model"))
        self.pipeline = udpipe.Pipeline(self.model, "conllu", "", "", "conllu")

    def prepare(self, sentences):
        return "".join(Sentence.from_forms(sentence.forms).to_conllu() for sentence in sentences)

    def parse(self, text):
        return self.pipeline.process(text)

    def trees(self, text):
        return [(s.heads, s.labels) for s in sentences_in(text, "udpipe")]


class Stanza:
    """Speed only: Stanza's default parser after one training step, with no language model."""

    def __init__(self, name, folder):
        self.name, self.folder = name, folder

    def train(self, files, lang, raw):
        self.folder.mkdir(parents=True)
        one_tree = self.folder / "one.conllu"
        one_tree.write_text(
            files["train"].read_text("utf-8").partition("\n\n")[0] + "\n\n", "utf-8"
        )
        (self.folder / "resources.json").write_text("{}")  # so that nothing is downloaded
        options = {
            "train_file": files["dev"],
            "eval_file": one_tree,
            "shorthand": f"{lang}_test",
            "save_dir": self.folder,
            "save_name": "parser.pt",
            "max_steps": 1,
            "eval_interval": 1,
            "batch_size": 250,
        }
        run(
            "stanza.models.parser",
            *(f"--{key}={value}" for key, value in options.items()),
            "--no_pretrain",
            "--no_second_optim",
            "--cpu",
        )

    def load(self):
        import stanza

        self.pipeline = stanza.Pipeline(
            "xx",
            processors="depparse",
            depparse_model_path=str(self.folder / "parser.pt"),
            depparse_pretagged=True,
            allow_unknown_language=True,
            download_method=None,
            resources_filepath=self.folder / "resources.json",
            use_gpu=False,
            logging_level="ERROR",
        )

    def prepare(self, sentences):
        from stanza.utils.conll import CoNLL

        tagged = [Sentence.from_forms(sentence.forms) for sentence in sentences]
        for sentence in tagged:
            sentence[Column.UPOS] = ["X"] * len(sentence)
        return CoNLL.conll2doc(input_str="".join(map(Sentence.to_conllu, tagged)))

    def parse(self, document):
        return self.pipeline(document)

    def trees(self, document):
        return None


def make_system(name, models: Path, udpipe_iterations):
    if name == "udpipe":
        return UDPipe(name, models / name, udpipe_iterations)
    return {"spacy": StockParser, "stanza": Stanza}.get(name, SpacyPipeline)(name, models / name)
