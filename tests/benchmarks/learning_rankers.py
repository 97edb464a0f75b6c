"""meritmem, through its API or directly, and three published rules that keep one value for each memory."""

import tempfile
from collections import Counter
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from statistics import fmean

from meritmem.domain.learning import DEFAULT_UTILITY_WEIGHT
from meritmem.domain.ledger import Delivery, LedgerEntry
from meritmem.domain.memory import Memory
from meritmem.domain.selection import Selection
from meritmem.search.experience import POOL, Experience
from meritmem.search.hit import Hit
from meritmem.search.index import SearchIndex
from meritmem.search.pool import top
from meritmem.search.value_space import as_matrix, directions
from meritmem.service.evaluation import by_replay
from meritmem.service.evaluation_replay import Past, replay
from tests.benchmarks.learning_worlds import REPORTERS, RESULTS
from tests.support.install import CachingEmbedder, Install, MovableClock

PEER_WEIGHTS = (0.02, 0.05, 0.1, 0.2, 0.35, 0.5)
PEER_CANDIDATES = 10
NOW = datetime(2027, 1, 1, 12, tzinfo=UTC)
"""Fixed, because some queries name a weekday or a month, and so would rank by the day of the run."""


class Meritmem:
    def __init__(self, install, world, *, switch):
        self._install, self._queries = install, world.queries
        self.admin = install.admin
        self.ids = self.admin.load(*world.texts)
        self._numbers = dict(zip(self.ids, range(len(world.texts)), strict=True))
        self._agents = [self.admin.agent(f"agent-{number}") for number in range(REPORTERS)]
        self.admin.configure(retrieval={"valueAware": {"enabled": switch}})

    def search(self, run):
        self._reply = self._agents[run % REPORTERS].search(self._queries[run], limit=RESULTS)
        return [self._numbers[entry["id"]] for entry in self._reply["entries"]]

    def report(self, shown, report):
        agent = self._agents[report.reporter]
        if report.used is not None:
            ignored = [self.ids[memory] for memory in shown if memory != report.used]
            agent.feedback(self._reply, usedEntryIds=[self.ids[report.used]], ignoredEntryIds=ignored)
        agent.outcome(self._reply, buildSuccess=report.succeeded)

    def verdict(self):
        return self.admin.post("evaluations")["verdict"]


@contextmanager
def fresh_meritmem(world, *, switch):
    clock = MovableClock()
    clock.offset = NOW - clock.now()
    with tempfile.TemporaryDirectory() as folder:
        install = Install.on_sqlite(Path(folder), clock=clock)
        yield Meritmem(install, world, switch=switch)
        install.app.table.close()


def for_peers(hits):
    return [[(int(hit.memory_id), hit.relevance) for hit in it[:PEER_CANDIDATES]] for it in hits]


class Candidates:
    """What meritmem's index finds for each run's query, before any learning. A memory's id is its number."""

    def __init__(self, world):
        embedder = CachingEmbedder()
        index, author = SearchIndex(embedder.name), {"agent_id": "a", "source_app": "a", "created_at": NOW}
        self.ids = [f"{number:06}" for number in range(len(world.texts))]
        texts = zip(self.ids, world.texts, embedder.embed(world.texts), strict=True)
        index.put([Memory(id=id_, content=text, embedding=it, **author) for id_, text, it in texts])
        vectors = dict(zip(world.queries, embedder.embed(world.queries), strict=True))
        found = {query: index.search(query, it, Selection(NOW, "a"), POOL).memories for query, it in vectors.items()}
        self.index, self.queries = index, world.queries
        self.vectors = [vectors[query] for query in world.queries]
        self.hits = [found[query] for query in world.queries]
        self.for_peers = for_peers(self.hits)


class Nearest:
    """Candidates by the embedder alone: relevance is the cosine, and none is left out as unrelated."""

    def __init__(self, candidates):
        self.index, self.vectors, ids = candidates.index, candidates.vectors, candidates.ids
        texts = directions(self.index.vectors(ids))
        queries = directions(as_matrix([it.vector for it in self.vectors], texts.shape[1]))
        cosines = (queries @ texts.T).astype(float)
        self.hits = [[Hit(ids[at], row[at], row[at], {}) for at in top(row, POOL)] for row in cosines]
        self.for_peers = for_peers(self.hits)


class Direct:
    """The ranking and the evaluation that the API calls, with no handler or store around them."""

    def __init__(self, candidates, *, switch):
        self._candidates, self._weight = candidates, DEFAULT_UTILITY_WEIGHT * switch
        self._experience, self._ledger = Experience(candidates.index.model), []

    def search(self, run):
        self._query, self._run = self._candidates.vectors[run], run
        self._hits = self._ranked(run)
        return [int(hit.memory_id) for hit in self._hits]

    def _ranked(self, run):
        found = self._candidates
        begun = found.index.begin(found.queries[run], Selection(NOW, "a"))
        return self._experience.finish(found.index, begun, self._query, self._weight, RESULTS).memories

    def report(self, shown, report):
        ids, relevance = zip(*((hit.memory_id, hit.relevance) for hit in self._hits), strict=True)
        if report.used is not None:
            self._record(1, kind="usage", used_ids=[ids[shown.index(report.used)]])
        signals = b"".join(hit.signals for hit in self._hits)
        delivery = Delivery(memory_ids=ids, relevance=relevance, signals=signals, query=self._query)
        self._record(2, kind="credit", delivery=delivery, score=float(report.succeeded))

    def verdict(self):
        past = Past(self._ledger, self._experience.model, self._candidates.index.vectors)
        return by_replay(replay(past, RESULTS, DEFAULT_UTILITY_WEIGHT, lambda: True), RESULTS).verdict

    def _record(self, step, **fields):
        run = f"{self._run:06}"
        self._ledger.append(LedgerEntry(id=f"{run}{step}", at=NOW, key_id="a", run=run, receipt_id=f"{run}0", **fields))
        self._experience.add(self._ledger[-1:])


class RuleAlone(Direct):
    """meritmem's rule without its search: it only reorders the candidates, as the peers do."""

    def _ranked(self, run):
        found = self._candidates
        vectors = found.index.vectors([hit.memory_id for hit in found.hits[run]])
        return self._experience.rerank(found.hits[run], self._query, self._weight, vectors)[:RESULTS]


class NoLearning:
    def __init__(self, candidates, weight=0.0):
        self._candidates, self._weight = candidates.for_peers, weight
        self.values = {}

    def search(self, run):
        found = self._candidates[run]
        relevance = self.scaled([score for _, score in found])
        values = self.scaled([self.values.get(memory, 0.5) for memory, _ in found])
        scores = [(1 - self._weight) * a + self._weight * b for a, b in zip(relevance, values, strict=True)]
        return [found[at][0] for at in sorted(range(len(found)), key=lambda at: -scores[at])[:RESULTS]]

    def scaled(self, numbers):
        return numbers

    def report(self, shown, report):
        pass

    def move(self, memory, target, step):
        value = self.values.get(memory, 0.5)
        self.values[memory] = value + step * (target - value)


class MemRL(NoLearning):
    def scaled(self, numbers):
        mean = fmean(numbers or [0])
        spread = fmean([(number - mean) ** 2 for number in numbers] or [0]) ** 0.5
        return [(number - mean) / (spread + 1e-9) for number in numbers]

    def report(self, shown, report):
        for memory in shown:
            self.move(memory, report.succeeded, 0.3)


class Cognee(NoLearning):
    def report(self, shown, report):
        if report.used is not None:
            self.move(report.used, report.succeeded, 0.1)


class MemoryWorth(NoLearning):
    def __init__(self, candidates, weight):
        super().__init__(candidates, weight)
        self._uses = Counter()

    def report(self, shown, report):
        if report.used is not None:
            self._uses[report.used] += 1
            self.move(report.used, report.succeeded, 1 / self._uses[report.used])


PEERS = {"MemRL": MemRL, "Cognee": Cognee, "Memory Worth": MemoryWorth}
