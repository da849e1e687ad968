import os
import socket

import numpy as np
import psutil
import pytest
from threadpoolctl import threadpool_info

import gibbsvec
from gibbsvec.execution.executor import LocalExecutor
from gibbsvec.execution.settings import RunSettings, open_executor
from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.progress import report_progress

pytest.importorskip("distributed")

from benchmarks.loopback import loopback_cluster
from gibbsvec.execution import cluster as cluster_module


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with loopback_cluster(tmp_path_factory.mktemp("cluster"), 2) as started:
        yield started


def assert_same(embedding, expected):
    assert embedding.words == expected.words
    np.testing.assert_array_equal(embedding.counts, expected.counts)
    cosines = [one.vectors @ one.vectors.T for one in (embedding, expected)]
    np.testing.assert_allclose(*cosines, atol=1e-3)


def test_the_test_cluster_listens_on_loopback_only(cluster):
    for process in (cluster.scheduler, *cluster.workers):
        assert {c.laddr.ip for c in psutil.Process(process.pid).net_connections()} == {"127.0.0.1"}


def test_workers_count_exactly_what_threads_count(cluster, corpus, cells_of):
    with open_executor(RunSettings(cluster=cluster.client)) as executor:
        assert executor.machines == 2
        found = cells_of(corpus, executor)
    np.testing.assert_equal(found, cells_of(corpus, LocalExecutor(2)))
    assert cluster.client.status == "running"


def test_workers_round_as_threads_do(cluster):
    with open_executor(RunSettings(cluster=cluster.client)) as executor:
        [pools] = executor.collect("", threadpool_info, [()])
    assert {pool["num_threads"] for pool in pools if pool["user_api"] == "blas"} == {1}


def test_the_command_takes_an_address_and_relative_paths(
    cluster, corpus, in_memory, run_cli, tmp_path
):
    options = ("--dim", 16, "--cluster", cluster.address)
    done = run_cli("train", corpus.name, "-o", tmp_path / "model", *options, cwd=corpus.parent)
    assert done.returncode == 0, done.stderr
    assert "Warning" not in done.stderr
    assert_same(gibbsvec.load(tmp_path / "model"), in_memory)


def test_neither_text_nor_counts_pass_through_the_client(cluster, corpus, monkeypatch):
    from distributed import Future

    seen, result = [], Future.result
    monkeypatch.setattr(Future, "result", lambda self: seen.append(result(self)) or seen[-1])
    gibbsvec.train(corpus, dim=16, cluster=cluster.client)
    received = repr([one.value for one in seen])
    assert "array(" in received
    assert not any(
        kind in received for kind in ("Shard(", "ShardIndex(", "SparseRows(", "RowBlock(")
    )


@pytest.mark.parametrize(
    "options", [{"preset": "paper"}, {"energy": "surprisal", "beta": 0.1, "phrases": True}]
)
@pytest.mark.usefixtures("damped")
def test_other_ensembles_and_text_in_memory(cluster, corpus, options):
    texts = corpus.read_text().splitlines()[:3000]
    assert_same(
        gibbsvec.train(iter(texts), dim=16, cluster=cluster.client, **options),
        gibbsvec.train(texts, dim=16, **options),
    )


def test_workers_resume_from_a_work_folder(cluster, corpus, in_memory, tmp_path):
    gibbsvec.train(corpus, dim=8, work_folder=tmp_path)
    steps = set()
    with report_progress(lambda step, *_: steps.add(step)):
        resumed = gibbsvec.train(corpus, dim=16, cluster=cluster.client, work_folder=tmp_path)
    assert not steps & {"Reading text", "Indexing"}
    assert_same(resumed, in_memory)


def test_bad_input_on_a_worker_is_the_callers_error(cluster, tmp_path):
    (tmp_path / "latin.txt").write_bytes("café ".encode("latin-1") * 100)
    with pytest.raises(InputError, match="--encoding"):
        gibbsvec.train(tmp_path / "latin.txt", cluster=cluster.client)


def test_no_scheduler(monkeypatch):
    monkeypatch.setattr(cluster_module, "SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="cannot reach a Dask scheduler"):
            gibbsvec.train(["a b"], cluster=f"tcp://127.0.0.1:{unused.getsockname()[1]}")


def test_killing_a_worker_changes_nothing(cluster, corpus):
    """Late in this module, since it leaves the cluster one worker."""
    expected = gibbsvec.train(corpus, dim=16, cluster=cluster.client)
    lost = []

    def kill_once(step, done, _total):
        if step == "Projecting" and done and not lost:
            held = cluster.client.has_what()
            fullest = max(held, key=lambda worker: len(held[worker]))
            lost.extend(held[fullest])
            psutil.Process(cluster.client.run(os.getpid)[fullest]).kill()

    with report_progress(kill_once):
        survived = gibbsvec.train(corpus, dim=16, cluster=cluster.client)
    assert lost and len(cluster.client.nthreads()) == 1
    np.testing.assert_array_equal(survived.vectors, expected.vectors)


def test_losing_the_scheduler_is_one_error(cluster, corpus):
    """Last in this module, since it ends the cluster."""

    def kill(step, *_):
        if step == "Counting words":
            cluster.scheduler.kill()

    with report_progress(kill), pytest.raises(InputError, match="lost the Dask scheduler"):
        gibbsvec.train(corpus, dim=16, cluster=cluster.address)
