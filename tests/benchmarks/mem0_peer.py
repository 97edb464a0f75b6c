"""mem0, set up as the peer: the same MiniLM, BM25 on, embedded Qdrant, no LLM.

It needs an environment of its own, and runs from the repository's root:

    uv venv PEER && uv pip install --python PEER/bin/python mem0ai==2.2.1 fastembed
    PEER/bin/python -m tests.benchmarks.mem0_peer recall DATA_FOLDER
    PEER/bin/python -m tests.benchmarks.mem0_peer serve STORE_FOLDER

`recall` prints one JSON object. `serve` reads lines of `["search" or "add", [texts]]`, and answers each with the
milliseconds of every call, timed in its own process. `measure` and `running` start them from another environment.
"""

import argparse
import json
import os
import runpy
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import partialmethod
from pathlib import Path

from tests.benchmarks.datasets import recall_table

ROOT = Path(__file__).parents[2]
USER = "benchmark"
MODEL_FILES = (
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "onnx/model_quantized.onnx",
)


def _command(python, *arguments):
    return [python, "-m", "tests.benchmarks.mem0_peer", *map(str, arguments)]


def measure(python, *arguments):
    return json.loads(subprocess.run(_command(python, *arguments), cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout)


@contextmanager
def running(python, store_folder):
    """Gives the process's id, and a function from a call's name and texts to their times."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(_command(python, "serve", store_folder), cwd=ROOT, **pipes) as process:

        def times(call, texts):
            print(json.dumps([call, texts]), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield process.pid, times


class Peer:
    def __init__(self, folder):
        folder = Path(folder)
        os.environ.update(
            MEM0_TELEMETRY="False",
            MEM0_DIR=str(folder),
            OPENAI_API_KEY="unused",
            HF_HUB_DISABLE_TELEMETRY="1",
            ORT_DISABLE_TELEMETRY="1",
        )
        import fastembed
        from mem0 import Memory

        # mem0 passes no options on to fastembed, so the model's folder is bound to its classes here.
        model = str(_model_folder(folder / "model"))
        for kind in (fastembed.TextEmbedding, fastembed.SparseTextEmbedding):
            kind.__init__ = partialmethod(kind.__init__, specific_model_path=model)
        store = {"path": str(folder / "qdrant"), "embedding_model_dims": 384, "on_disk": True}
        self._memory = Memory.from_config(
            {
                "embedder": {
                    "provider": "fastembed",
                    "config": {"model": "sentence-transformers/all-MiniLM-L6-v2"},
                },
                "vector_store": {"provider": "qdrant", "config": store},
                "history_db_path": str(folder / "history.db"),
            }
        )
        if self._memory.vector_store._get_bm25_encoder() is None:
            raise RuntimeError("mem0 has switched BM25 off, which would make the comparison unfair.")

    def add(self, text):
        return self._memory.add(text, user_id=USER, infer=False)["results"][0]["id"]

    def search(self, query, limit=10):
        found = self._memory.search(query, top_k=limit, filters={"user_id": USER})
        return [result["id"] for result in found["results"]]


def _model_folder(folder):
    if not folder.exists():
        from huggingface_hub import hf_hub_download

        folder.mkdir(parents=True)
        for name in MODEL_FILES:
            copy = "model.onnx" if name.endswith(".onnx") else name
            shutil.copyfile(hf_hub_download("Xenova/all-MiniLM-L6-v2", name), folder / copy)
        # fastembed's BM25 model is only a list of stop words. Both systems get the same one.
        english = runpy.run_path(str(ROOT / "layers/core/python/meritmem/search/english.py"))
        (folder / "english.txt").write_text("\n".join(english["STOP_WORDS"]))
    return folder


def recall(data_folder):
    def answer(corpus, limit):
        with tempfile.TemporaryDirectory() as folder:
            peer = Peer(folder)
            texts = {peer.add(text.content): text for text in corpus.texts}
            return [[texts[name] for name in peer.search(q.text, limit)] for q in corpus.questions]

    print(json.dumps(recall_table(data_folder, answer)))


def serve(store_folder):
    peer = Peer(store_folder)
    for call, texts in map(json.loads, sys.stdin):
        print(json.dumps(_milliseconds(getattr(peer, call), texts)), flush=True)


def _milliseconds(call, texts):
    times = []
    for text in texts:
        started = time.perf_counter()
        call(text)
        times.append((time.perf_counter() - started) * 1000)
    return times


if __name__ == "__main__":
    commands = {"recall": recall, "serve": serve}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("command", choices=commands)
    parser.add_argument("folder")
    options = parser.parse_args()
    commands[options.command](options.folder)
