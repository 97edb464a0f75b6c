"""An install of the product in this process, with a clock that tests can move."""

import hashlib
from dataclasses import replace
from datetime import timedelta
from functools import cache

from meritmem.domain.memory import Embedding
from meritmem.search.embedder import EmbedderUnavailableError
from meritmem.search.onnx_embedder import OnnxEmbedder
from meritmem.service.app import App
from meritmem.service.first_start import set_up
from meritmem.service.jobs import run_due_jobs
from meritmem.service.keys import new_token
from meritmem.storage.clock import Clock
from meritmem.storage.files import FileBlobs
from meritmem.storage.sqlite import SqliteTable
from meritmem.transport.http import HttpApi
from meritmem.transport.observe import Observer
from tests.support.api import Api, in_process

_model = OnnxEmbedder()


@cache
def _vector(text):
    return _model.embed([text])[0]


class CachingEmbedder:
    """The real model, remembering its answers. Set `is_down` to make it fail."""

    name = _model.name
    is_down = False

    def embed(self, texts):
        if self.is_down:
            raise EmbedderUnavailableError("down")
        return [_vector(text) for text in texts]

    def load(self):
        return not self.is_down and _model.load()


class WordEmbedder:
    """A hash of each word: far quicker than the model, for tests that do not judge a ranking."""

    name = "words"
    is_down = False

    def embed(self, texts):
        if self.is_down:
            raise EmbedderUnavailableError("down")
        return [Embedding(model=self.name, vector=self._vector(text)) for text in texts]

    def load(self):
        return True

    def _vector(self, text):
        return b"".join(hashlib.shake_128(word.encode()).digest(64) for word in (text.split() * 6)[:6])


class MovableClock(Clock):
    offset = timedelta()

    def now(self):
        return super().now() + self.offset

    def advance(self, **duration):
        self.offset += timedelta(**duration)


class Install:
    def __init__(self, table, blobs, token=None, observer=None, **parts):
        self.app = App(table, blobs, **{"embedder": CachingEmbedder(), "clock": MovableClock(), **parts})
        self.clock = self.app.clock
        self.handler = HttpApi(self.app, observer or Observer("WARNING"))
        self.admin = Api(in_process(self.handler), token or new_token())
        if token is None:
            set_up(self.app, self.admin.key)

    @classmethod
    def on_sqlite(cls, folder, **parts):
        return cls(SqliteTable(folder / "meritmem.db"), FileBlobs(folder / "snapshots"), **parts)

    def another_instance(self, table=None, **parts):
        """A cold process on the same store, or on a wrapper of it."""
        other = Install(table or self.app.table, self.app.blobs, self.admin.key, **parts)
        other.clock.offset = self.clock.offset
        return other

    def serving(self, api):
        """The same key, calling this instance."""
        return replace(api, send=self.admin.send)

    def run_jobs(self, after_seconds=2):
        """Moves the clock on, runs what is then due, and gives the kinds that ran."""
        self.clock.advance(seconds=after_seconds)
        runs = list(run_due_jobs(self.app))
        for ran in runs:
            if ran.error:
                raise ran.error
        return [ran.job.kind for ran in runs]
