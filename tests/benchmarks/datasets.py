"""Readers for the public data sets.

A data folder holds `locomo/` (the JSON file of github.com/snap-research/locomo) and `metatool/`
(`plugin_des.json` and `all_clean_data.csv` of github.com/HowieHwong/MetaTool).
"""

import csv
import json
import random
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path


@dataclass(frozen=True)
class Text:
    content: str
    evidence: frozenset[str]
    """The names by which questions point at it: LoCoMo's turn ids, or a tool's name."""
    run_id: str | None = None
    occurred_at: datetime | None = None

    def for_import(self):
        when = self.occurred_at and self.occurred_at.isoformat()
        return {"content": self.content, "runId": self.run_id, "occurredAt": when}


@dataclass(frozen=True)
class Question:
    text: str
    evidence: frozenset[str]

    def recall(self, found):
        """The share of the evidence that these texts hold."""
        return len(self.evidence & {name for text in found for name in text.evidence}) / len(self.evidence)


@dataclass(frozen=True)
class Corpus:
    """One workspace's texts, and the questions asked of it."""

    name: str
    texts: list[Text]
    questions: list[Question]


def locomo_turns(folder):
    """A corpus for each conversation, with a text for each turn."""
    return _locomo(folder, _turns)


def locomo_facts(folder):
    """A corpus for each conversation, with a text for each of the set's observations."""
    return _locomo(folder, _facts)


def metatool(folder, queries=2000, seed=0):
    """A text for each tool, and a random sample of the queries, or all of them for `queries=None`."""
    tools = json.loads(Path(folder, "metatool/plugin_des.json").read_bytes())
    with Path(folder, "metatool/all_clean_data.csv").open(encoding="utf-8", newline="") as lines:
        questions = [Question(row["Query"], frozenset([row["Tool"]])) for row in csv.DictReader(lines)]
    texts = [Text(f"{name}: {description}", frozenset([name])) for name, description in tools.items()]
    return Corpus("metatool", texts, random.Random(seed).sample(questions, queries or len(questions)))


def recall_table(folder, answer):
    """Each question's recall, by data set and corpus.

    `answer(corpus, limit)` fills a workspace and gives, for each question, the texts that it finds.
    """
    sets = {
        "turns recall@10": (locomo_turns(folder), 10),
        "facts recall@10": (locomo_facts(folder), 10),
        "MetaTool hit@5": ([metatool(folder)], 5),
    }
    return {
        name: {
            corpus.name: list(map(Question.recall, corpus.questions, answer(corpus, limit), strict=True))
            for corpus in corpora
        }
        for name, (corpora, limit) in sets.items()
    }


def _locomo(folder, read_dialogue):
    files = sorted(Path(folder, "locomo").glob("*.json"))
    if not files:
        raise FileNotFoundError(f"No LoCoMo file in {Path(folder, 'locomo')}")
    samples = [sample for file in files for sample in json.loads(file.read_bytes())]
    return [Corpus(s["sample_id"], list(_texts(s, read_dialogue)), _questions(s)) for s in samples]


def _texts(sample, read_dialogue):
    conversation = sample["conversation"]
    for dialogue in (name for name in conversation if re.fullmatch(r"session_\d+", name)):
        stamp = conversation[f"{dialogue}_date_time"]
        when = datetime.strptime(stamp, "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
        for content, evidence in read_dialogue(sample, dialogue):
            yield Text(content, _turn_ids(evidence), dialogue, when)


def _turns(sample, dialogue):
    for turn in sample["conversation"][dialogue]:
        image = f" [image: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
        yield f"{turn['speaker']}: {turn['text']}{image}", turn["dia_id"]


def _facts(sample, dialogue):
    for observations in sample["observation"].get(f"{dialogue}_observation", {}).values():
        yield from observations


def _questions(sample):
    asked = [Question(qa["question"], _turn_ids(qa["evidence"])) for qa in sample["qa"] if qa["category"] <= 4]
    return [question for question in asked if question.evidence]


def _turn_ids(evidence):
    # The set writes several ids as a list, or in one string with various separators.
    return frozenset(re.findall(r"D\d+:\d+", str(evidence)))
