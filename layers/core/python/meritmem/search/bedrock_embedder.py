"""Embeddings from Amazon Bedrock, for languages that the default model does not know."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

from botocore.exceptions import BotoCoreError, ClientError

from meritmem.domain.memory import Embedding
from meritmem.meanwhile import about_to_wait
from meritmem.search.embedder import EmbedderUnavailableError, quantized, warms_up

if TYPE_CHECKING:
    from mypy_boto3_bedrock_runtime import BedrockRuntimeClient

TITAN = "amazon.titan-embed-text-v2:0"
COHERE = "cohere.embed-multilingual-v3"

_TITAN_DIMENSIONS = 512
_TITAN_CHARACTERS = 4000  # Within its 8,192 tokens even at two tokens a character.
_COHERE_CHARACTERS = 2048
_COHERE_BATCH = 96
_PARALLEL_CALLS = 8  # A botocore client keeps 10 connections.


class BedrockEmbedder:
    """Timeouts and retries are those of `client`."""

    def __init__(self, client: BedrockRuntimeClient, model_id: str) -> None:
        if model_id not in (TITAN, COHERE):
            raise ValueError(f"The Bedrock embedding model must be {TITAN} or {COHERE}, not {model_id!r}.")
        self.name = model_id
        self._client = client

    def load(self) -> bool:
        return warms_up(self)

    def embed(self, texts: Sequence[str]) -> list[Embedding]:
        size = 1 if self.name == TITAN else _COHERE_BATCH
        batches = [texts[start : start + size] for start in range(0, len(texts), size)]
        about_to_wait()
        with ThreadPoolExecutor(_PARALLEL_CALLS) as pool:
            return [quantized(self.name, values) for batch in pool.map(self._ask, batches) for values in batch]

    def _ask(self, texts: Sequence[str]) -> Any:
        if self.name == TITAN:
            request = {"inputText": texts[0][:_TITAN_CHARACTERS], "dimensions": _TITAN_DIMENSIONS}
            return [self._invoke(request)["embedding"]]
        # One input type for all: vectors are also compared between memories, and between queries.
        clipped = [text[:_COHERE_CHARACTERS] for text in texts]
        return self._invoke({"texts": clipped, "input_type": "search_document", "truncate": "END"})["embeddings"]

    def _invoke(self, request: dict[str, Any]) -> Any:
        try:
            reply = self._client.invoke_model(
                modelId=self.name, body=json.dumps(request), contentType="application/json"
            )
            return json.load(reply["body"])
        except (BotoCoreError, ClientError) as error:
            raise EmbedderUnavailableError(f"Bedrock did not embed with {self.name}: {error}") from error
