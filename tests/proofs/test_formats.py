"""A store of each format that was ever released opens whole, and one of a newer format is refused."""

import json
import sqlite3
from contextlib import ExitStack, closing
from dataclasses import replace
from datetime import timedelta

import pytest
from moto import mock_aws

from meritmem.service.jobs import revive_dead_jobs, run_due_jobs
from meritmem.storage.dynamodb import DynamoTable
from meritmem.storage.files import FileBlobs
from meritmem.storage.s3 import S3Blobs
from meritmem.storage.sqlite import SqliteTable
from meritmem.storage.table import FORMAT, KEY_NAMES, NewerFormatError, RowKey
from tests.proofs.formats import fixture
from tests.support import ci
from tests.support.stores import OneAtATime, create_tables


@pytest.fixture(params=[f"{it}/{store}" for it in range(1, FORMAT + 1) for store in ("sqlite", "dynamodb")])
def opened(request, tmp_path):
    """An install on a copy of the fixture, and the replies that were recorded when it was made."""
    source = fixture.FOLDER / request.param
    with mock_aws(), ExitStack() as cleanup:
        if source.name == "sqlite":
            table, blobs = fixture.load_sqlite(source, tmp_path), FileBlobs(tmp_path / "snapshots")
            cleanup.callback(table.close)
        else:
            dynamodb, s3 = request.getfixturevalue("aws_clients")
            s3.create_bucket(Bucket="snapshots")
            fixture.load_dynamodb(source, dynamodb, names := create_tables(dynamodb))
            table, blobs = DynamoTable(OneAtATime(dynamodb), names), S3Blobs(lambda: s3, "snapshots")
        fixture.load_snapshots(source, blobs)
        install = fixture.started(table, blobs, first_id=10_000)
        install.clock.time += timedelta(days=1, minutes=10)
        yield install, json.loads((source / "replies.json").read_text(encoding="utf-8"))


def limited_to(recorded, found):
    """A later release may add fields to a reply."""
    if isinstance(recorded, dict) and isinstance(found, dict):
        return {name: limited_to(recorded[name], found.get(name)) for name in recorded}
    if isinstance(recorded, list) and isinstance(found, list) and len(recorded) == len(found):
        return list(map(limited_to, recorded, found, strict=True))
    return found


def test_it_shows_what_it_showed_and_carries_on_where_it_stopped(opened):
    install, recorded = opened
    admin, alice = install.admin, replace(install.admin, key=fixture.ALICE_KEY)
    assert limited_to(recorded, fixture.read_everything(admin)) == recorded

    (backups,) = (memory for memory in recorded["memories"] if memory["content"] == fixture.BACKUPS["content"])
    assert backups["id"] in alice.found("offsite copies in cloud storage")
    assert alice.write(fixture.BACKUPS, **fixture.FIRST_WRITE)["idempotency_status"] == "replayed"
    assert alice.remember(backups["content"]) == backups["id"]
    spent = {"runId": "one", "receiptId": recorded["runs/one"]["receipts"][0]["id"]}
    assert alice.outcome(spent, buildSuccess=True)["alreadyCreditedReceiptIds"] == [spent["receiptId"]]

    assert ci.Bus(install).put(ci.custom_event(install.clock.time, commit=ci.OTHER_SHA))["receipts_credited"] == 1
    alice.post("runs/late/commits", sha="abcdef1")
    assert admin.get("runs/late")["successScore"] == 0
    (github,) = (it for it in recorded["ci-bindings"] if it["source"] == "github")
    assert ci.deliver(admin, github | {"webhookSecret": "fixture"}, {}, event="ping").status == 200

    assert revive_dead_jobs(install.app) == 1
    install.clock.time += timedelta(days=4)
    assert [ran.error for ran in run_due_jobs(install.app) if ran.error] == []
    assert admin.get("runs/held")["receipts"][0]["credited"]
    assert admin.get("stats")["memories"]["expired"] == 1
    assert [it["content"] for it in replace(admin, workspace="busy").all("memories")] == ["The office has a piano."]
    rows = [
        row for name in KEY_NAMES for row in install.app.table.query(RowKey(name, "busy", ""), after=None, limit=999)
    ]
    assert [row.key for row in rows if row.key.sort.startswith(("remains", "quotes", "sweep", "leaving"))] == []


def test_a_newer_sqlite_file_is_refused_and_left_as_it_is(tmp_path):
    fixture.load_sqlite(fixture.FOLDER / f"{FORMAT}/sqlite", tmp_path).close()
    path = tmp_path / "meritmem.db"
    with closing(sqlite3.connect(path)) as database:
        database.execute(f"PRAGMA user_version = {FORMAT + 1}")
    before = path.read_bytes()
    with pytest.raises(NewerFormatError, match=f"format {FORMAT + 1}.*Upgrade meritmem"):
        SqliteTable(path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("store", ["dynamodb"], indirect=True)
def test_a_newer_releases_item_is_refused_and_left_as_it_is(install, alice, monkeypatch):
    with monkeypatch.context() as newer_release:
        newer_release.setattr("meritmem.storage.dynamodb.FORMAT", FORMAT + 1)
        memory_id = alice.remember("Backups run nightly.")
    for answer in (alice.call("DELETE", f"memories/{memory_id}"), alice.try_write("Logs rotate daily.")):
        assert answer.error == (503, "STORE_FORMAT_TOO_NEW")
        assert "Upgrade meritmem" in answer.text
    monkeypatch.setattr("meritmem.storage.dynamodb.FORMAT", FORMAT + 1)
    assert [memory["id"] for memory in alice.all("memories")] == [memory_id]
