"""Downloads, from a server that the tests run on the loopback address."""

import shutil
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from gibbsvec import InputError
from gibbsvec.evaluate import load_benchmark
from gibbsvec.evaluate.benchmarks import catalog
from gibbsvec.io import downloads
from gibbsvec.io.downloads import Download, fetch, file_checksum, folder_checksum


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A served folder and its address, with an empty cache and no data folder."""
    monkeypatch.delenv("GIBBSVEC_DATA", raising=False)
    monkeypatch.setenv("GIBBSVEC_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    folder = tmp_path / "site"
    folder.mkdir()
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_file_is_downloaded_once_and_the_data_folder_comes_first(site, tmp_path, monkeypatch):
    folder, url = site
    (folder / "x.txt").write_bytes(b"hello\n")
    download = Download("set/x.txt", f"{url}/x.txt", "ce013625030ba8dba906f756967f9e9ca394464a")
    assert fetch(download).read_bytes() == b"hello\n"
    (folder / "x.txt").unlink()
    assert fetch(download) == tmp_path / "cache/set/x.txt"
    shutil.copytree(tmp_path / "cache", tmp_path / "data")
    monkeypatch.setenv("GIBBSVEC_DATA", str(tmp_path / "data"))
    assert fetch(download) == tmp_path / "data/set/x.txt"


def test_a_changed_file_is_not_kept(site, tmp_path):
    folder, url = site
    (folder / "x.txt").write_bytes(b"changed")
    with pytest.raises(InputError, match="checksum"):
        fetch(Download("x.txt", f"{url}/x.txt", file_checksum(b"pinned")))
    assert not (tmp_path / "cache").exists()


def test_a_folder_is_taken_from_an_archive_and_checked(site, tmp_path):
    folder, url = site
    (tmp_path / "repository/set/group").mkdir(parents=True)
    (tmp_path / "repository/set/group/a.txt").write_bytes(b"a\tb\r\n")
    (tmp_path / "repository/set/group/other.py").write_bytes(b"")
    shutil.make_archive(folder / "all", "zip", tmp_path, "repository")
    checksum = folder_checksum({"group/a.txt": b"a\tb\n"})
    download = Download("kind/set", f"{url}/all.zip", checksum, "set/*/*.txt")
    with pytest.raises(InputError, match="checksum"):
        fetch(replace(download, checksum=folder_checksum({"group/b.txt": b"a\tb\n"})))
    assert [file.name for file in fetch(download).glob("*/*")] == ["a.txt"]


def test_a_failed_download_says_where_to_put_the_data(site, tmp_path, monkeypatch):
    missing = replace(catalog.DOWNLOADS["bats"], url=f"{site[1]}/absent.zip")
    monkeypatch.setitem(catalog.DOWNLOADS, "bats", missing)
    with pytest.raises(InputError, match=r"404.*BATS_3.0 folder.*GIBBSVEC_DATA.*google") as caught:
        load_benchmark("bats")
    assert str(tmp_path / "cache" / "analogy" / "BATS_3.0") in str(caught.value)


@pytest.mark.parametrize(("stalls", "cause"), [(False, "cut short"), (True, "sent nothing")])
def test_a_download_that_drops_or_stalls_names_the_cause(
    site, tmp_path, monkeypatch, stalls, cause
):
    given_up = threading.Event()

    def send_part(_, source, connection):
        connection.write(source.read(10))
        if stalls:
            given_up.wait(10)

    folder, url = site
    (folder / "x.txt").write_bytes(bytes(100))
    monkeypatch.setattr(SimpleHTTPRequestHandler, "copyfile", send_part)
    monkeypatch.setattr(downloads, "SECONDS_OF_SILENCE", 0.2 if stalls else 10)
    with pytest.raises(InputError, match=f"cannot download .*{cause}"):
        fetch(Download("x.txt", f"{url}/x.txt", file_checksum(bytes(100))))
    given_up.set()
    assert not (tmp_path / "cache").exists()


def test_the_pinned_checksums_accept_the_real_data(shared_data, site, tmp_path):
    folder, url = site
    shutil.make_archive(folder / "bats", "zip", shared_data, "analogy")
    for language in ("de", "es"):
        shutil.copytree(shared_data / f"languages/{language}/MATS", tmp_path / "dataset" / language)
    for language in ("de", "es"):
        shutil.make_archive(folder / f"mats-{language}", "zip", tmp_path, "dataset")
    for name, download in catalog.DOWNLOADS.items():
        if not download.members:
            shutil.copy(shared_data / download.path, folder / f"{name}.zip")
        assert (
            fetch(replace(download, url=f"{url}/{name}.zip")) == tmp_path / "cache" / download.path
        )
