"""The same tasks on a real cluster of two nodes, on this machine."""

import os
import signal
from unittest.mock import patch

import pytest

from spacy_ensemble.experiments.parsing import chunks as corpus_chunks
from spacy_ensemble.experiments.parsing import corpus as parsing

pytestmark = pytest.mark.slow
# Ray reads these when it is imported. They keep it on the loopback address.
os.environ.update(RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", RAY_USAGE_STATS_ENABLED="0")
os.environ.update(RAY_worker_niceness="0")  # or other tests would starve its workers
ray = pytest.importorskip("ray")


@pytest.fixture(scope="module")
def address():
    from ray.cluster_utils import Cluster

    node = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "object_store_memory": 200 * 2**20}
    # Even with the dashboard and the statistics off, the head's API server asks the clouds'
    # metadata services where it runs, and reports that the statistics are off. Tasks need no such.
    with patch("ray._private.node.Node.start_api_server") as api_server:
        cluster = Cluster(initialize_head=True, head_node_args={**node, "include_dashboard": False})
    assert api_server.called
    cluster.add_node(**node)
    yield cluster.address
    ray.shutdown()
    cluster.shutdown()


def test_parsing_equals_the_local_run_though_a_worker_is_killed(
    cli, address, toy_model, toy_files, tmp_path, monkeypatch
):
    monkeypatch.setattr(corpus_chunks, "_CHUNK_WORDS", 60)
    local = cli("parse", toy_model, toy_files.test, "--jobs", 1).stdout

    def dying_once(shared, chunk):
        from spacy_ensemble.experiments.parsing.corpus import _parse_to_bytes

        (tmp_path / f"node-{ray.get_runtime_context().get_node_id()}").touch()
        if chunk[0].line > 100 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return _parse_to_bytes(shared, chunk)

    monkeypatch.setattr(parsing, "_parse_to_bytes", dying_once)
    assert cli("parse", toy_model, toy_files.test, "--ray", address).stdout == local
    assert (tmp_path / "killed").exists() and len(list(tmp_path.glob("node-*"))) == 2


def test_records_and_docs_equal_the_local_run(cli, address, toy_model, tmp_path, monkeypatch):
    monkeypatch.setattr(corpus_chunks, "_CHUNK_WORDS", 10)
    (path := tmp_path / "in.jsonl").write_text('{"text": "I saw the dog.", "year": 1999}\n' * 9)

    def parse(name, *options):
        cli("parse", toy_model, path, "-o", tmp_path / f"{name}.spacy", *options)
        records = cli("parse", toy_model, path, "--output-format", "jsonl", *options).stdout
        return records, (tmp_path / f"{name}.spacy").read_bytes()

    assert parse("cluster", "--ray", address) == parse("local", "--jobs", 1)


@pytest.mark.parametrize("command", [["train"], ["jackknife", "--folds", 2]])
def test_training_equals_the_local_run(cli, address, toy_files, tmp_path, command):
    def files(name, *options):
        cli(*command, toy_files.dev, "-o", folder := tmp_path / name, "--epochs", 1, *options)
        paths = (*folder.glob("*.conllu"), *folder.glob("*/*.safetensors"))
        return {path.relative_to(folder): path.read_bytes() for path in paths}

    assert files("cluster", "--ray", address) == files("local", "--jobs", 1) != {}
