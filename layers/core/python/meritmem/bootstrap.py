"""The composition root: the only place that reads the environment and chooses adapters."""

import os
from pathlib import Path
from typing import Any

from meritmem.search.embedder import Embedder
from meritmem.search.onnx_embedder import OnnxEmbedder
from meritmem.service.app import App, Extractor
from meritmem.storage.table import KEY_NAMES


def local_app(data: Path) -> App:
    from meritmem.storage.files import FileBlobs
    from meritmem.storage.sqlite import SqliteTable

    _keep_blas_to_one_thread()
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    table, blobs, embedder = SqliteTable(data / "meritmem.db"), FileBlobs(data / "snapshots"), _embedder()
    return App(table, blobs, embedder, _extractor(), embeds_after_replying=isinstance(embedder, OnnxEmbedder))


def aws_app() -> App:
    from meritmem.storage.dynamodb import DynamoTable
    from meritmem.storage.s3 import S3Blobs

    _keep_blas_to_one_thread()
    names = {table: os.environ[f"MERITMEM_TABLE_{table.upper()}"] for table in KEY_NAMES}
    return App(
        DynamoTable(aws_client("dynamodb"), names),
        S3Blobs(lambda: aws_client("s3"), os.environ["MERITMEM_BUCKET"]),
        _embedder(),
        _extractor(),
        cache_bytes=int(os.environ.get("AWS_LAMBDA_FUNCTION_MEMORY_SIZE", 1024)) * 2**20 // 3,
    )


def aws_client(service: str, *, read_timeout: float = 4, attempts: int = 3) -> Any:
    """With timeouts that fit the gateway's 30 seconds: boto3's own are 60."""
    import boto3
    from botocore.config import Config

    retries: Any = {"mode": "standard", "total_max_attempts": attempts}
    config = Config(connect_timeout=2, read_timeout=read_timeout, retries=retries, tcp_keepalive=True)
    return boto3.client(service, config=config)  # type: ignore[call-overload]


def _keep_blas_to_one_thread() -> None:
    """After a larger product, its idle threads spin on the cores that calls need. numpy reads this as it loads."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def _embedder() -> Embedder:
    if model := os.environ.get("MERITMEM_BEDROCK_EMBEDDER"):
        from meritmem.search.bedrock_embedder import BedrockEmbedder

        return BedrockEmbedder(aws_client("bedrock-runtime"), model)
    folder = os.environ.get("MERITMEM_MODEL_DIR")
    return OnnxEmbedder(Path(folder) if folder else None)


def _extractor() -> Extractor | None:
    model = os.environ.get("MERITMEM_BEDROCK_EXTRACTOR")
    if not model:
        return None
    from meritmem.service.bedrock_extractor import BedrockExtractor

    return BedrockExtractor(lambda seconds: aws_client("bedrock-runtime", read_timeout=seconds, attempts=1), model)
