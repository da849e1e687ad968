import socket

import numpy as np
import pyarrow as pa
import pytest

pytest.importorskip("torch")

from gibbsvec.analysis import compare


def test_a_users_own_table_and_vectors_need_no_network(monkeypatch, tmp_path):
    attempts = []

    def refuse(*address, **_):
        attempts.append(address)
        raise OSError("no network")

    monkeypatch.delenv("GIBBSVEC_DATA", raising=False)
    monkeypatch.setenv("GIBBSVEC_CACHE", str(tmp_path))
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    table = pa.table({"utterance": ["ant", "cat"] * 30, "meaning": ["insect", "mammal"] * 30})
    comparison = compare(table, (["ant", "cat"], np.eye(2)), probes="ridge")
    assert comparison.families["vectors"].accuracy.value == 1
    assert attempts == []
