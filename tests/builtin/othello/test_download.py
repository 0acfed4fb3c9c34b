import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from support.wthor_files import DRAW_WITH_A_PASS, WIPEOUT_64, games_file, names_file

import sparring
from sparring.catalog import records as catalog


class Mirror(BaseHTTPRequestHandler):
    """Serves `server.files`. Each of a file's `server.faults` spoils one request for it."""

    def do_GET(self):
        name = self.path.removeprefix("/base/")
        self.server.asked.append(name)
        faults, data = self.server.faults.get(name), self.server.files.get(name)
        fault = faults.pop() if faults else None
        if data is None or fault == "error":
            self.send_error(503 if fault else 404)
            return
        data = b"<html>Please sign in to use this network</html>" if fault == "page" else data
        self.send_response(200)
        if fault != "cut unannounced":
            self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data[:-30] if str(fault).startswith("cut") else data)

    def log_message(self, *args):
        pass


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(catalog, "cache_folder", lambda: tmp_path)
    return tmp_path / "records" / "wthor"


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Mirror) as mirror:
        mirror.url = f"http://127.0.0.1:{mirror.server_port}/base"
        mirror.asked, mirror.faults = [], {}
        mirror.files = {
            "WTH_1990.wtb": games_file(WIPEOUT_64, DRAW_WITH_A_PASS),
            "WTH_1992.wtb": games_file(WIPEOUT_64, year=1992),
            "WTHOR.JOU": names_file(["Anne", "Bob"], 20),
            "WTHOR.TRN": names_file(["Paris"], 26),
        }
        thread = threading.Thread(target=mirror.serve_forever, args=(0.01,))
        thread.start()
        yield mirror
        mirror.shutdown()
        thread.join()


@pytest.fixture
def download(cli, server):
    return lambda *more: cli(
        "download", "wthor", "--url", server.url, "--years", "1990-1992", *more
    )


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_missing_year_is_named_and_the_rest_become_records(cli, download, server, cache):
    assert "sparring download wthor" in cli("records", "othello", "wthor").refusal
    assert "Not on the server: WTH_1991.wtb" in download().out
    assert contents(cache) == server.files
    found = cli("records", "othello", "wthor", "--player", "bob", "--json").json
    assert found["years"] == {"1990": 2, "1992": 1}


def test_a_second_download_asks_only_for_what_is_lacking(download, server, cache):
    download()
    server.asked.clear()
    assert download("--json").json["fetched"] == []
    assert server.asked == ["WTH_1991.wtb"]
    (cache / "WTH_1990.wtb").write_bytes(b"damaged")
    assert download("--json").json["fetched"] == ["WTH_1990.wtb", "WTHOR.JOU", "WTHOR.TRN"]
    server.files["WTH_1992.wtb"] = games_file(DRAW_WITH_A_PASS, year=1992)
    download("--refresh")
    assert contents(cache) == server.files


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("cut", "broke off"),
        ("cut unannounced", "not a whole WTHOR file"),
        ("page", "not a whole WTHOR file"),
        ("error", "answered 503"),
    ],
)
def test_a_broken_transfer_leaves_no_file_and_the_next_run_mends_it(
    download, server, cache, fault, cause
):
    server.faults["WTH_1990.wtb"] = [fault] * 3
    failed = download()
    assert failed.status == 1 and "WTH_1990.wtb" in failed.err and cause in failed.err
    assert contents(cache).keys() == server.files.keys() - {"WTH_1990.wtb"}
    assert download().status == 0  # whose first attempt breaks too
    assert contents(cache) == server.files


def test_a_broken_refresh_keeps_the_old_file(download, server, cache):
    download()
    server.faults["WTH_1990.wtb"] = ["cut"] * 2
    assert download("--refresh").status == 1
    assert contents(cache) == server.files


def test_progress_counts_the_files(server, tmp_path):
    calls = []
    sparring.download(
        "wthor", years=1990, out=tmp_path, url=server.url, progress=lambda *call: calls.append(call)
    )
    assert calls == [(0, 3, "WTH_1990.wtb"), (1, 3, "WTHOR.JOU"), (2, 3, "WTHOR.TRN"), (3, 3, "")]


def test_a_server_without_games_is_an_error(download, server):
    server.files.clear()
    failed = download()
    assert failed.status == 1 and "has no WTHOR games from 1990 to 1992" in failed.err


def test_a_server_that_does_not_answer_is_named(cli):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        failed = cli("download", "wthor", "--url", url)
    assert failed.status == 1 and f"cannot reach {url}/WTH_1977.wtb" in failed.err


def test_bad_requests_are_refused_before_any_is_sent(cli, server):
    assert "wthor" in cli("download", "thor", "--url", server.url).refusal
    assert "from 1977" in cli("download", "wthor", "--years", "1950", "--url", server.url).refusal
    assert "https://" in cli("download", "wthor", "--url", "mirror").refusal
    assert server.asked == []
