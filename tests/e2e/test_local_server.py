import itertools
import stat
import subprocess
import sys
import threading
import time
from contextlib import suppress

import httpx
import pytest

from tests.support.scenario import run_the_loop
from tests.support.server import Server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server") / "data") as running:
        yield running


def test_the_loop(server):
    run_the_loop(server.admin)


def test_files_are_private_to_their_owner(server):
    paths = [server.data, *server.data.rglob("*")]
    assert {"admin.key", "meritmem.db"} <= {path.name for path in paths}
    assert [path.name for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077] == []


@pytest.mark.parametrize(
    ("headers", "code"),
    [
        ({"host": "evil.example"}, "FOREIGN_HOST"),
        ({"host": "localhost.evil.example:80"}, "FOREIGN_HOST"),
        ({"origin": "https://evil.example"}, "FOREIGN_ORIGIN"),
        ({"origin": "null"}, "FOREIGN_ORIGIN"),
    ],
)
def test_other_sites_are_refused(server, headers, code):
    assert server.admin.call("GET", "memories", headers=headers).error == (403, code)
    assert server.admin.call("GET", "memories", headers={"origin": server.url}).status == 200


def test_a_large_body_is_refused(server):
    assert server.admin.call("POST", "/v1/retrieve", b" " * 10_000_000).error == (413, "PAYLOAD_TOO_LARGE")


def test_sigkill_loses_nothing_acknowledged(tmp_path):
    written, credited = [], []

    def keep_working(agent, name):
        with suppress(httpx.TransportError):
            for number in itertools.count():
                written.append(agent.remember(f"Ticket {name}-{number} was closed by team {name}."))
                search = agent.search(f"ticket {name}-{number}", limit=1)
                credited.extend(agent.outcome(search, buildSuccess=True)["creditedReceiptIds"])

    with Server(tmp_path / "data") as first:
        agent = first.admin.agent("coder")
        threads = [threading.Thread(target=keep_working, args=(agent, name)) for name in "abcd"]
        for thread in threads:
            thread.start()
        while len(credited) < 60 and any(thread.is_alive() for thread in threads):
            time.sleep(0.01)
        first.kill()
        for thread in threads:
            thread.join()

    with Server(tmp_path / "data") as second:
        memories = second.admin.all("memories")
        assert len(credited) >= 60
        assert set(written) <= {memory["id"] for memory in memories}
        assert all(second.admin.get(f"receipts/{receipt_id}")["credited"] for receipt_id in credited)
        assert sum(memory["creditCount"] for memory in memories) >= len(credited)


@pytest.mark.skipif(sys.platform != "linux", reason="Counts threads in /proc.")
def test_matrix_products_leave_no_threads_spinning(tmp_path, monkeypatch):
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    script = f"""
import pathlib
from meritmem.transport.local import open_data_folder
open_data_folder(pathlib.Path({str(tmp_path / "data")!r}))
import numpy
numpy.ones((300, 300)) @ numpy.ones((300, 300))
print(len(list(pathlib.Path("/proc/self/task").iterdir())))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "1"
