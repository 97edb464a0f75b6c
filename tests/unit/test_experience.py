"""The learned ranking on made-up vectors: what it may depend on, and how it answers plain histories."""

import random
from datetime import UTC, datetime, timedelta
from itertools import count

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from meritmem.domain.learning import DEFAULT_UTILITY_WEIGHT
from meritmem.domain.ledger import Delivery, LedgerEntry
from meritmem.search.arrays import pack, unpack
from meritmem.search.embedder import quantized
from meritmem.search.experience import Experience
from meritmem.search.hit import Hit
from meritmem.search.value_calibration import as_signals

MODEL = "model"
START = datetime(2027, 1, 1, tzinfo=UTC)
NAMES = "abcdefgh"
WIDTH = 48
TEXTS = {name: np.eye(WIDTH, dtype=np.int8)[20 + number] * 100 for number, name in enumerate(NAMES)}
TEXTS["A"] = TEXTS["a"]
"""The twin of "a"."""


def query(topic, variant=0, model=MODEL):
    noise = np.random.default_rng([topic, variant]).normal(0, 0.06, WIDTH)
    return quantized(model, (np.eye(WIDTH)[topic] + noise).tolist())


class Ledger:
    def __init__(self):
        self.entries, self.now, self._numbers = [], START, count()

    def put(self, kind, **fields):
        self.entries.append(LedgerEntry(id=f"{next(self._numbers):08}", at=self.now, kind=kind, key_id="k", **fields))

    def runs(self, scores, shown, used="", topic=0, run=None):
        for score in scores:
            number = len(self.entries)
            ids = {"run": run or f"run{number}", "receipt_id": f"receipt{number}"}
            vector = None if topic is None else query(topic, number)
            self.put("credit", **ids, score=score, delivery=Delivery(memory_ids=tuple(shown), query=vector))
            if used:
                self.put("usage", **ids, used_ids=tuple(used))
        return self

    @property
    def learned(self):
        return taught(self.entries)


def taught(entries, **options):
    experience = Experience(MODEL, **options)
    experience.add(entries)
    return experience


def reranked(experience, names, topic=0, weight=DEFAULT_UTILITY_WEIGHT, step=0.04):
    hits = [Hit(name, 0.5 - step * rank, 0.5 - step * rank, {}) for rank, name in enumerate(names)]
    vector = None if topic is None else query(topic)
    return experience.rerank(hits, vector, weight, np.array([TEXTS[name] for name in names]))


def order(experience, names, **options):
    return "".join(hit.memory_id for hit in reranked(experience, names, **options))


def answers(experience):
    rankings = [reranked(experience, "aA" + NAMES[1:], topic) for topic in (0, 1, 2, None)]
    return rankings, [experience.record(name) for name in NAMES], experience.ranked_by_lift(9, worst=True)


def messy_entries(rng, runs):
    """With shared runs, ratings, retractions, arbitrary signals, and second copies that have lost their query."""
    ledger = Ledger()
    for _ in range(runs):
        shown = rng.sample(NAMES + "A", rng.randint(1, 5))
        used = rng.sample(NAMES, rng.choice([0, 1, 1, 2]))
        ledger.runs([rng.choice([0, 0.3, 1])], shown, used, rng.choice([0, 1, 2, None]), rng.choice([None, None, "r"]))
        ledger.now += timedelta(hours=rng.random())
        if rng.random() < 0.1:
            ledger.put("rating", used_ids=(rng.choice(NAMES),))
        if rng.random() < 0.1:
            ledger.put("retraction", retracts=(rng.choice(ledger.entries).id,))
    for at, entry in enumerate(ledger.entries):
        if entry.delivery and rng.random() < 0.7:
            signals = rng.randbytes(rng.choice([3, 6]) * len(entry.delivery.memory_ids) + rng.choice([0, 0, 0, 1]))
            ledger.entries[at] = entry.but(delivery=entry.delivery.but(signals=signals))
    credits = [entry for entry in ledger.entries if entry.delivery and rng.random() < 0.1]
    return ledger.entries + [entry.but(delivery=entry.delivery.but(query=None)) for entry in credits]


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.sampled_from([3, 40, 250]), st.sampled_from([10, 200, 5000]))
def test_answers_depend_only_on_the_set_of_entries(seed, runs, capacity):
    rng = random.Random(seed)
    entries = messy_entries(rng, runs)
    cold, warm = taught(entries, capacity=capacity), Experience(MODEL, capacity)
    arrivals = entries + rng.sample(entries, len(entries) // 5)
    rng.shuffle(arrivals)
    for entry in arrivals:
        warm.add([entry])
        if rng.random() < 0.1:
            reranked(warm, NAMES, rng.choice([0, 1, None]))
        if rng.random() < 0.004:
            warm = Experience.load(warm.dump(), MODEL, capacity)
    assert warm.dump() == cold.dump()
    assert answers(warm) == answers(cold) == answers(Experience.load(cold.dump(), MODEL, capacity))


@settings(max_examples=15)
@given(st.integers(0, 10**6))
def test_a_retracted_entry_might_never_have_been(seed):
    rng = random.Random(seed)
    entries = [entry for entry in messy_entries(rng, 100) if entry.kind != "retraction"]
    wrong = {entry.id for entry in entries if rng.random() < 0.3}
    experience = taught(entries)
    before = answers(experience)
    experience.add([LedgerEntry(id="z", at=START, kind="retraction", key_id="k", retracts=tuple(wrong))])
    assert before != answers(experience) == answers(taught(it for it in entries if it.id not in wrong))


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.floats(0, 1))
def test_the_same_hits_come_back_in_order_with_their_score_explained(seed, weight):
    hits = reranked(taught(messy_entries(random.Random(seed), 30)), NAMES, weight=weight)
    assert sorted(hit.memory_id for hit in hits) == list(NAMES)
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert all(hit.score == pytest.approx(hit.relevance + sum(hit.why.values())) for hit in hits)


def test_weight_zero_and_no_history_change_nothing():
    plain = reranked(Experience(MODEL), "abc")
    assert [(hit.score, hit.why) for hit in plain] == [(hit.relevance, {}) for hit in plain]
    assert reranked(Ledger().runs([1] * 9, "abc", "c").learned, "abc", weight=0) == plain


def test_state_stops_growing():
    ledger, experience, sizes = Ledger(), Experience(MODEL, capacity=100), []
    for _ in range(3):
        for _ in range(200):
            experience.add(ledger.runs([1], "abc", "b").entries[-2:])
            reranked(experience, "abc")
        sizes.append(experience.nbytes)
    assert sizes[2] == pytest.approx(sizes[0], rel=0.02)
    assert experience.record("b").runs == 50


def test_a_forgotten_query_leaves_the_dump():
    (credit,) = Ledger().runs([1], "a").entries
    vector = credit.delivery.query.vector
    assert vector in taught([credit]).dump()
    assert vector not in taught([credit, credit.but(delivery=credit.delivery.but(query=None)), credit]).dump()


def test_a_damaged_dump_is_refused():
    with pytest.raises(ValueError, match="buffer"):
        Experience.load(Ledger().runs([1] * 9, "ab").learned.dump()[:-70], MODEL)


@pytest.mark.parametrize("weight", [0.2, DEFAULT_UTILITY_WEIGHT, 1])
def test_a_memory_rises_only_for_the_tasks_that_it_served(weight):
    learned = Ledger().runs([1] * 5, "abc", "c", topic=0).learned
    assert order(learned, "abc", topic=0, weight=weight) == "cab"
    assert order(learned, "abc", topic=1, weight=weight, step=0.1) == "abc"


@pytest.mark.parametrize(("shown", "used"), [("ab", "a"), ("ba", "a"), ("a", "")])
def test_a_memory_whose_runs_all_fail_sinks(shown, used):
    assert order(Ledger().runs([0] * 10, shown, used).learned, "ab") == "ba"


def test_a_hard_task_does_not_bury_its_best_memory():
    ledger = Ledger().runs([1] * 100, "de", "d", topic=1)
    for _ in range(8):
        ledger.runs([0, 0, 1], "abc", "a").runs([0], "b", "b")
    assert order(ledger.learned, "abc")[0] == order(ledger.learned, "dab")[0] == order(ledger.learned, "cab")[0] == "a"


def test_a_close_rival_gets_its_chance_only_while_the_first_result_does_poorly():
    poor, good = (Ledger().runs(scores * 8, "ab", "a").learned for scores in ([1, 0, 0, 0], [1, 1, 1, 0]))
    assert order(poor, "ab", step=0.02) == "ba"
    assert order(poor, "ab", step=0.15) == order(good, "ab", step=0.02) == "ab"


def test_in_a_crowd_a_poor_record_sinks_a_memory_and_a_middling_one_does_not():
    def track_record(scores):
        ledger = Ledger().runs([1, 1, 0] * 30, "h", "h", topic=1).runs(scores * 5, "ab", "a", topic=2)
        hits = [Hit(name, 0.5, 0.5, {}) for name in ("a", *map(str, range(30)))]
        ranked = ledger.learned.rerank(hits, query(0), DEFAULT_UTILITY_WEIGHT, None)
        return next(hit.why.get("trackRecord", 0) for hit in ranked if hit.memory_id == "a")

    assert track_record([0, 1, 0, 0]) < 0
    assert track_record([0, 1]) == track_record([1]) == 0


def test_outcomes_outweigh_being_picked():
    ledger = Ledger()
    for _ in range(10):
        ledger.runs([0.3], "ab", "b").runs([0.95], "ab", "a")
    assert order(ledger.learned, "ab") == order(ledger.learned, "ba") == "ab"


def test_outcomes_choose_between_twins_and_follow_a_swap():
    ledger = Ledger().runs([0, 0, 1, 0] * 2, "aAb", "a")
    assert order(ledger.learned, "baA")[0] == "A", "the untried twin inherits the task"
    assert order(ledger.runs([1, 1, 0, 1] * 50, "Aab", "A").learned, "aAb", step=0.01)[0] == "A"
    assert order(ledger.runs([1, 0, 0, 0, 0, 0] * 5, "Aab", "A").learned, "Aab", step=0.01)[0] == "a"


@pytest.mark.parametrize(("others_succeed", "first"), [([1, 1, 0], "a"), ([1, 0, 0], "A")])
def test_a_long_record_gives_way_sooner_once_the_whole_workspace_does_worse(others_succeed, first):
    ledger = Ledger().runs([0] * 3, "Aa", "A").runs([1] * 12, "aA", "a").runs([1, 1, 0] * 250, "bc", "b", topic=1)
    ledger.runs(others_succeed * 80, "bc", "b", topic=1).runs([0] * 2, "aA", "a")
    assert order(ledger.learned, "aA")[0] == first


def test_fitted_figures_do_not_depend_on_when_an_instance_asked_for_them():
    entries, rng = picks([25, 10]).runs([1] * 400 + [0] * 200, "abc", "c").entries, random.Random(0)
    warm, shuffled = Experience(MODEL, capacity=1900), sorted(entries, key=lambda it: int(it.id) + 300 * rng.random())
    for start in range(0, len(shuffled), 37):
        warm.add(shuffled[start : start + 37])
        reranked(warm, "abc")
    assert answers(warm) == answers(taught(entries, capacity=1900))


def test_each_twin_can_be_right_for_its_own_task():
    ledger = Ledger()
    for _ in range(8):
        ledger.runs([1], "a", topic=0).runs([0], "a", topic=1).runs([0], "A", topic=0).runs([1], "A", topic=1)
    assert [order(ledger.learned, "aA", topic=topic, step=0.01) for topic in (0, 1)] == ["aA", "Aa"]


def test_twins_that_agents_tell_apart_stand_alone():
    assert order(Ledger().runs([1, 0] * 5, "aA", "A").learned, "aA", step=0.01) == "Aa"


def test_pass_rates_that_differ_little_still_count():
    ledger = Ledger().runs([0.8] * 60, "aA", "a").runs([0.95] * 60, "Aa", "A")
    assert order(ledger.learned, "aA", step=0.01) == "Aa"


def test_a_new_memory_is_shown_ahead_of_those_known_for_other_tasks():
    ledger = Ledger().runs([1] * 20, "ab", "a")
    for topic, name in enumerate("bcd", start=1):
        ledger.runs([1] * 20, name, name, topic)
    assert order(ledger.learned, "abcde", step=0.02)[:2] == "ae"


def test_old_evidence_fades():
    ledger = Ledger().runs([1] * 5, "abc", "c")
    ledger.now += timedelta(days=1000)
    assert order(ledger.runs([1], "h", topic=1).learned, "abc") == "abc"


def test_it_learns_without_vectors_and_never_compares_another_models():
    assert order(Ledger().runs([1] * 9, "ab", "b", topic=None).learned, "ab", topic=None) == "ba"
    entries = Ledger().runs([1] * 9, "abc", "c").entries
    blind = Experience("other")
    blind.add(entry.but(delivery=entry.delivery and entry.delivery.but(query=None)) for entry in entries)
    converted, told = Experience.load(taught(entries).dump(), "other"), Experience("other")
    told.add(entries)
    assert converted.dump() == told.dump() == blind.dump()
    assert reranked(taught(entries), "abc", topic=None) == taught(entries).rerank(
        reranked(blind, "abc", weight=0), query(0, model="other"), DEFAULT_UTILITY_WEIGHT, None
    )


def test_a_run_counts_once_and_so_does_a_key_that_rates():
    ledger = Ledger().runs([1] * 5, "ab", "b", run="same")
    for _ in range(3):
        ledger.put("rating", used_ids=("c",))
    figures = [(record.runs, record.uses) for record in map(ledger.learned.record, "abc")]
    assert figures == [(1, 0), (1, 1), (0, 1)]


def test_lift_is_set_against_other_runs_that_received_the_memory():
    ledger = Ledger().runs([1] * 90, "h", "h").runs([0, 1] * 30, "ab", "a").runs([0] * 60, "ab", "b")
    helpful, harmful = ledger.learned.record("a"), ledger.learned.record("b")
    assert 0 < helpful.lift_low < helpful.lift < helpful.lift_high, "though its runs go worse than the average"
    assert harmful.lift_high < 0
    assert [name for name, _ in ledger.learned.ranked_by_lift(5, worst=True)] == ["b"]
    assert (ledger.learned.record("unknown").runs, ledger.learned.record("unknown").lift) == (0, 0)


def test_a_young_history_does_not_mistake_shared_wording_for_the_same_task():
    ledger = Ledger().runs([1] * 3, "ba", "b")
    wording = np.frombuffer(query(0).vector, np.int8) + 127 * np.eye(WIDTH)[1]
    hits = [Hit("a", 0.6, 0.6, {}), Hit("b", 0.5, 0.5, {})]
    ranked = ledger.learned.rerank(hits, quantized(MODEL, wording.tolist()), DEFAULT_UTILITY_WEIGHT, None)
    assert [hit.memory_id for hit in ranked] == ["a", "b"]


def picks(odds, habit=0.0, columns=6):
    """Searches whose results have random signals. The agent picks by these odds, or by habit takes the first."""
    ledger, rng = Ledger(), np.random.default_rng(0)
    for number in range(400):
        signals = rng.uniform((0.3, 0, 0, 0, 0, -0.1), (0.5, 2, 0.3, 0.2, 0.3, 0.1), (5, 6))
        rows = as_signals(signals[:, 0], signals[:, 1:].T, np.ones(5, bool))
        kept = b"".join(row[:columns] for row in rows)
        ids = {"run": f"run{number}", "receipt_id": f"receipt{number}"}
        delivery = Delivery(memory_ids=tuple("defgh"), signals=kept, query=query(1, number))
        rank = 0 if rng.random() < habit else np.argmax(signals[:, : len(odds)] @ odds + rng.gumbel(size=5))
        ledger.put("credit", **ids, score=1, delivery=delivery)
        ledger.put("usage", **ids, used_ids=("defgh"[rank],))
    return ledger.runs([1] * 5, "abc", "c")


def in_a_crowd(experience, *hits):
    crowd = [Hit(str(number), 0.4, 0.4, {}) for number in range(30)]
    similar = quantized(MODEL, np.eye(WIDTH)[0] + np.eye(WIDTH)[2])
    return experience.rerank([*hits, *crowd], similar, DEFAULT_UTILITY_WEIGHT, None)


@pytest.mark.parametrize("columns", [6, 3], ids=["now", "as 0.2.0 stored them"])
def test_similar_tasks_count_for_as_much_as_agents_picks_have_borne_out(columns):
    def lift(experience):
        first, second, *_ = in_a_crowd(experience, Hit("c", 0.4, 0.4, {}))
        assert first.memory_id == "c"
        return first.score - second.score

    by_text = picks([25], columns=columns).learned
    assert lift(picks([25, 10], columns=columns).learned) > 2.5 * lift(by_text)
    assert order(by_text, "abc", step=0.1) == "cab"


@pytest.mark.parametrize(
    ("odds", "habit", "first"),
    [([25], 0, "close"), ([25, 0, 0, 40], 0, "worded"), ([25, 0, 0, 40], 0.6, "worded"), ([25, 0, 0, 40], 1, "close")],
)
def test_keywords_count_for_more_only_where_agents_picks_follow_them(odds, habit, first):
    hits = Hit("close", 0.6, 0.6, {}), Hit("worded", 0.5, 0.5, {"keywords": 0.2})
    assert in_a_crowd(picks(odds, habit).learned, *hits)[0].memory_id == first


def test_a_snapshot_from_before_signals_were_kept_loads():
    learned = Ledger().runs([1] * 5, "abc", "c").learned
    older = pack({name: array for name, array in unpack(learned.dump()).items() if "signal" not in name})
    assert answers(Experience.load(older, MODEL)) == answers(learned)
