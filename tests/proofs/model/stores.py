"""Running one simulation on a fresh store of either kind."""

import tempfile
from collections import Counter
from contextlib import closing
from functools import cache
from pathlib import Path

import boto3
from moto import mock_aws

from meritmem.storage.dynamodb import DynamoTable
from meritmem.storage.files import FileBlobs
from meritmem.storage.s3 import S3Blobs
from meritmem.storage.sqlite import SqliteTable
from tests.proofs.model.simulation import STEPS, Simulation
from tests.support.faults import BusyDynamoClient
from tests.support.stores import create_tables


def on_sqlite(seed, calls, steps=STEPS, sabotaged=lambda table: table):
    with tempfile.TemporaryDirectory() as folder, closing(SqliteTable(Path(folder, "meritmem.db"))) as table:
        table._connection.execute("PRAGMA synchronous = OFF")  # The crashes are simulated, so a flush only takes time.
        return Simulation(sabotaged(table), FileBlobs(Path(folder, "snapshots")), seed, steps).run(calls)


def on_dynamodb(seed, calls):
    with mock_aws():
        dynamodb, s3 = _client("dynamodb"), _client("s3")
        s3.create_bucket(Bucket="snapshots")
        busy = BusyDynamoClient(dynamodb, seed)
        counts = Simulation(DynamoTable(busy, create_tables(dynamodb)), S3Blobs(lambda: s3, "snapshots"), seed).run(
            calls
        )
    return counts + Counter({f"fault: {name}": count for name, count in busy.injected.items()})


@cache
def _client(service):
    return boto3.client(service, "us-east-1", aws_access_key_id="testing", aws_secret_access_key="testing")


SIMULATE = {"sqlite": on_sqlite, "dynamodb": on_dynamodb}
