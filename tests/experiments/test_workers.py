import sys
from concurrent.futures import Future
from types import SimpleNamespace

from spacy_ensemble.experiments import workers


def test_the_default_obeys_a_quota_and_windows(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # joblib treats it like a cgroup's quota
    assert workers._process_count(None) == 1
    assert workers._process_count(100) == (61 if sys.platform == "win32" else 100)
    monkeypatch.setattr(workers, "sys", SimpleNamespace(platform="win32"))
    assert workers._process_count(100) == 61


def test_the_queue_on_ray_stays_ahead_of_a_growing_cluster(monkeypatch):
    cluster, submitted = {"CPU": 0}, []

    def submit(function, boxed, task):
        submitted.append(task)
        future = Future()
        future.set_result(task)
        return SimpleNamespace(future=lambda: future)

    ray = SimpleNamespace(
        is_initialized=lambda: True,
        remote=lambda **_: lambda _: SimpleNamespace(remote=submit),
        put=id,
        cluster_resources=lambda: cluster,
    )
    monkeypatch.setitem(sys.modules, "ray", ray)
    results = workers.Workers(ray_address="a stand-in").map(max, range(500))
    assert next(results) == 0 and len(submitted) == 32
    cluster["CPU"] = 100
    assert next(results) == 1 and len(submitted) == 201
    cluster["CPU"] = 1
    assert list(results) == list(range(2, 500))
