"""Reports that race, on SQLite and on ministack's DynamoDB. moto lets several racers win one condition."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from botocore.exceptions import ClientError

from meritmem.storage.dynamodb import DynamoTable
from meritmem.storage.files import FileBlobs
from tests.support.install import Install
from tests.support.ministack import Ministack
from tests.support.stores import create_tables

FACT = "Database migrations run before each deploy."


class ConflictingClient:
    """Cancels a transaction that shares an item with one in flight, as DynamoDB does and no emulator."""

    def __init__(self, client):
        self.client, self.conflicts = client, 0
        self._in_flight, self._lock = set(), threading.Lock()

    def __getattr__(self, name):
        return getattr(self.client, name)

    def transact_write_items(self, **request):
        writes = [write for item in request["TransactItems"] for write in item.values()]
        items = [json.dumps([it["TableName"], *list((it.get("Key") or it["Item"]).values())[:2]]) for it in writes]
        with self._lock:
            if self._in_flight.intersection(items):
                self.conflicts += 1
                reasons = [{"Code": "TransactionConflict" if it in self._in_flight else "None"} for it in items]
                cancelled = {"Error": {"Code": "TransactionCanceledException"}, "CancellationReasons": reasons}
                raise ClientError(cancelled, "TransactWriteItems")
            self._in_flight.update(items)
        try:
            time.sleep(0.01)
            return self.client.transact_write_items(**request)
        finally:
            with self._lock:
                self._in_flight.difference_update(items)


@pytest.fixture(scope="module")
def dynamodb(tmp_path_factory):
    with Ministack(tmp_path_factory.mktemp("ministack")) as ministack:
        yield ministack.client("dynamodb")


@pytest.fixture(params=["sqlite", pytest.param("dynamodb", marks=pytest.mark.deployed)])
def racing_install(request, tmp_path):
    if request.param == "sqlite":
        return Install.on_sqlite(tmp_path)
    client = request.getfixturevalue("dynamodb")
    return Install(DynamoTable(client, create_tables(client)), FileBlobs(tmp_path))


def report_at_once(agent, searches):
    """Gives the id of each receipt that a reply says it credited."""
    start = threading.Barrier(len(searches))

    def report(search):
        start.wait()
        return agent.outcome(search, buildSuccess=True)["creditedReceiptIds"]

    with ThreadPoolExecutor(len(searches)) as pool:
        return [receipt for credited in pool.map(report, searches) for receipt in credited]


def check_that_64_reports_on_one_memory_all_count(install):
    agent = install.admin.agent("coder")
    memory = agent.remember(FACT)
    searches = [agent.search("migrations") for _ in range(64)]

    assert report_at_once(agent, searches) == [search["receiptId"] for search in searches]
    assert agent.memory(memory)["creditCount"] == 64
    assert install.another_instance().serving(agent).memory(memory)["creditCount"] == 64


def test_32_reports_on_one_receipt_credit_it_once_in_each_of_50_rounds(racing_install):
    agent = racing_install.admin.agent("coder")
    memory = agent.remember(FACT)
    for round_number in range(1, 51):
        search = agent.search("migrations")
        assert report_at_once(agent, [search] * 32) == [search["receiptId"]]
        assert agent.memory(memory)["creditCount"] == round_number


def test_64_reports_that_share_a_memory_all_count(local_install):
    check_that_64_reports_on_one_memory_all_count(local_install)


@pytest.mark.deployed
def test_64_reports_that_share_a_memory_all_count_though_transactions_conflict(dynamodb, tmp_path):
    client = ConflictingClient(dynamodb)
    table = DynamoTable(client, create_tables(dynamodb))
    check_that_64_reports_on_one_memory_all_count(Install(table, FileBlobs(tmp_path)))
    assert client.conflicts > 0
