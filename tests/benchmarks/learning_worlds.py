"""Real texts and queries, with a simulated agent and simulated outcomes."""

import json
import random
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tests.benchmarks.datasets import locomo_facts, metatool

RESULTS = 5
REPORTERS = 5


@cache
def tools(folder):
    """A topic for each of MetaTool's tools. Returns the topics' texts, and queries with their topic's number."""
    corpus = metatool(folder, queries=None)
    numbers = {text.evidence: number for number, text in enumerate(corpus.texts)}
    queries = {question.text: numbers[question.evidence] for question in corpus.questions}
    return [text.content for text in corpus.texts], list(queries.items())


@cache
def facts(folder):
    """A topic for each of LoCoMo's observations. There are few questions, so they recur."""
    topics, queries = {}, {}
    for corpus in locomo_facts(folder):
        for text in corpus.texts:
            topics.setdefault(text.content, len(topics))
        for question in corpus.questions:
            if answer := next((text for text in corpus.texts if text.evidence & question.evidence), None):
                queries[question.text] = topics[answer.content]
    return list(topics), list(queries.items())


@cache
def dialogues(folder):
    """A topic for the summary of each LoCoMo dialogue, asked for by its turns and observations."""
    topics, queries = [], {}
    for file in sorted(Path(folder, "locomo").glob("*.json")):
        for sample in json.loads(file.read_bytes()):
            for name, summary in sample["session_summary"].items():
                dialogue = re.sub("_summary$", "", name)
                turns = [f"{turn['speaker']}: {turn['text']}" for turn in sample["conversation"][dialogue]]
                noted = sample["observation"][f"{dialogue}_observation"].values()
                texts = [turn for turn in turns if len(turn.split()) > 12] + [it[0] for its in noted for it in its]
                queries |= dict.fromkeys(texts, len(topics))
                topics.append(summary)
    return topics, list(queries.items())


@dataclass(frozen=True)
class Conditions:
    usage_rate: float = 0.7
    noisy_outcomes: bool = False
    noisy_usage: bool = False
    inverting_reporters: int = 0
    swap_at: int | None = None
    """The run from which right and stale twins have changed places."""
    swaps_apart: bool = False
    """Each pair of twins changes places once, at a run of its own among the first `swap_at`."""


@dataclass(frozen=True)
class Report:
    reporter: int
    used: int | None
    succeeded: bool


def tagged(text):
    return [f"{text} (setup A)", f"{text} (setup B)"]


def reworded(text):
    """Twins that do not look alike: one has another opening, and lacks the last third."""
    words = text.split()[1:]
    return [text, "For this, call the older gateway script: " + " ".join(words[: len(words) * 2 // 3 + 1])]


class World:
    """A third of the topics have a stale twin. Memories are known by their number in `texts`."""

    def __init__(self, source, seed, runs, twins=tagged):
        topics, queries = source
        rng = random.Random(seed)
        twinned = set(rng.sample(range(len(topics)), len(topics) // 3))
        self.texts, self._topics, self._stale = [], [], []
        for topic, text in enumerate(topics):
            texts = twins(text) if topic in twinned else [text]
            self.texts += texts
            self._topics += [topic] * len(texts)
            self._stale += rng.sample([False, True], 2) if topic in twinned else [None]
        self._base_rates = [rng.uniform(0.1, 0.5) for _ in topics]
        rounds = (rng.sample(queries, len(queries)) for _ in range(runs // len(queries) + 1))
        self._asked = [query for shuffled in rounds for query in shuffled][:runs]
        # Every ranking meets the same luck.
        self._luck = [[rng.random() for _ in range(3)] for _ in range(runs)]
        self._swap_shares = [rng.random() for _ in topics]
        self.queries = [text for text, _ in self._asked]

    def play(self, ranker, conditions, runs=None):
        """For each run, whether the first result was wrong. A search that finds nothing counts as wrong."""
        wrong = []
        for run, (_, topic) in enumerate(self._asked[:runs]):
            shown = ranker.search(run)
            share = self._swap_shares[topic] if conditions.swaps_apart else 1
            swapped = conditions.swap_at is not None and run >= conditions.swap_at * share
            effects = [self._effect(memory, topic, swapped) for memory in shown]
            wrong.append(not shown or effects[0] <= 0)
            if shown:
                ranker.report(shown, self._act(run, shown, effects, conditions))
        return wrong

    def lacks_answer(self, run, memories):
        """Whether no order of these memories could be right, before any swap."""
        return all(self._effect(memory, self._asked[run][1], False) <= 0 for memory in memories)

    def _effect(self, memory, topic, swapped):
        if self._topics[memory] != topic:
            return 0
        return -0.1 if self._stale[memory] is (not swapped) else 0.45

    def _act(self, run, shown, effects, conditions):
        care, diligence, fortune = self._luck[run]
        rank = next((rank for rank, effect in enumerate(effects) if effect), 0) if care < 0.8 else 0
        chance = 0.5 if conditions.noisy_outcomes else self._base_rates[self._asked[run][1]] + effects[rank]
        used = shown[int(care * len(shown)) if conditions.noisy_usage else rank]
        inverts = run % REPORTERS < conditions.inverting_reporters
        return Report(
            run % REPORTERS, used if diligence < conditions.usage_rate else None, (fortune < chance) != inverts
        )
