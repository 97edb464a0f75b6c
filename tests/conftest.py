import os

import boto3
import pytest
from hypothesis import settings
from moto import mock_aws

from meritmem.storage.files import FileBlobs
from meritmem.storage.s3 import S3Blobs
from meritmem.storage.sqlite import SqliteTable
from tests.support.install import Install
from tests.support.stores import dynamo_table

os.environ.update(
    AWS_ACCESS_KEY_ID="testing",
    AWS_SECRET_ACCESS_KEY="testing",
    AWS_DEFAULT_REGION="us-east-1",
    AWS_EC2_METADATA_DISABLED="true",
    CDK_DISABLE_CLI_TELEMETRY="true",
    HF_HUB_DISABLE_TELEMETRY="1",
)
for inherited in ("AWS_PROFILE", "AWS_SESSION_TOKEN"):
    os.environ.pop(inherited, None)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def aws_clients():
    with mock_aws():
        return boto3.client("dynamodb"), boto3.client("s3")


@pytest.fixture(params=["sqlite", "dynamodb"])
def store(request, tmp_path):
    """A table and blobs: each test that takes this runs on both stores."""
    if request.param == "sqlite":
        table = SqliteTable(tmp_path / "meritmem.db")
        yield table, FileBlobs(tmp_path / "snapshots")
        table.close()
        return
    dynamodb, s3 = request.getfixturevalue("aws_clients")
    with mock_aws():
        s3.create_bucket(Bucket="snapshots")
        yield dynamo_table(dynamodb), S3Blobs(lambda: s3, "snapshots")


@pytest.fixture
def install(store):
    return Install(*store)


@pytest.fixture
def local_install(tmp_path):
    """SQLite alone, for threads, which moto gets wrong, and for sizes at which it is slow."""
    return Install.on_sqlite(tmp_path)


@pytest.fixture
def admin(install):
    return install.admin


@pytest.fixture
def alice(admin):
    return admin.agent("alice")


@pytest.fixture
def bob(admin):
    return admin.agent("bob")
