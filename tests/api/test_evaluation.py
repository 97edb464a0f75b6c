"""Comparing the ranking with the switch off and on, from labels and from history."""

import math

import pytest

from meritmem.search import experience_sample, value_space
from meritmem.service.call import Call
from tests.benchmarks.learning_rankers import Candidates, Direct, Meritmem
from tests.benchmarks.learning_worlds import Conditions, World

SUBJECTS = ("billing", "search", "email", "login", "reports", "uploads", "chat", "maps", "video")
ASKING = ("how do I deploy {}?", "steps to release {}", "ship a new version of {}", "{} rollout procedure")
QUERIES = [(way.format(subject), topic) for topic, subject in enumerate(SUBJECTS) for way in ASKING]
TOPICS = [f"Run the canary script for {subject} first." for subject in SUBJECTS]
DECOYS = [f"The procedure to deploy and release a new version of {subject} is being discussed." for subject in SUBJECTS]
NOISE = Conditions(noisy_outcomes=True, noisy_usage=True)


def after_runs(install, conditions, runs=300, *, switch=False):
    world = World((TOPICS + DECOYS, QUERIES), seed=1, runs=runs)
    product = Meritmem(install, world, switch=switch)
    world.play(product, conditions)
    by_text = list(zip(world.texts, product.ids, strict=True))
    labels = [
        {"query": query, "relevantIds": [id_ for text, id_ in by_text if text.startswith(TOPICS[topic])]}
        for query, topic in QUERIES
    ]
    return product.admin, labels


def test_history_gathered_with_the_switch_off_says_switch_on(local_install):
    admin, labels = after_runs(local_install, Conditions())
    before = admin.get("stats"), admin.get("settings"), admin.get("impact")
    for method, body in {"replay": {}, "labels": {"queries": labels}}.items():
        result = admin.post("evaluations", **body)
        assert (result["method"], result["verdict"]) == (method, "switch_on")
        assert 0 < result["gain"]["low"] < result["gain"]["mean"] < result["gain"]["high"]
        assert result["gain"]["mean"] == pytest.approx(result["on"]["ndcg"] - result["off"]["ndcg"], abs=2e-4)
        assert admin.post("evaluations", **body) == result
    assert (admin.get("stats"), admin.get("settings"), admin.get("impact")) == before
    admin.configure(retrieval={"utilityWeight": 0})
    assert admin.post("evaluations")["verdict"] == "leave_off"


@pytest.mark.parametrize("switch", [False, True])
def test_noise_does_not_say_switch_on(local_install, switch):
    admin, _ = after_runs(local_install, NOISE, switch=switch)
    result = admin.post("evaluations")
    assert result["cases"] > 50
    assert result["verdict"] != "switch_on"


def test_replay_knows_nothing_that_came_after_a_search(local_install):
    admin = local_install.admin
    admin.load(*TOPICS, *DECOYS)
    searches = [admin.search(QUERIES[0][0], limit=3) for _ in range(120)]
    for number, search in enumerate(searches):
        admin.feedback(search, usedEntryIds=[search["entries"][number % 2]["id"]])
        admin.outcome(search, buildSuccess=number % 2 == 1)
    result = admin.post("evaluations")
    assert (result["cases"], result["on"]) == (60, result["off"])


def test_replay_copes_with_a_memory_that_was_forgotten_since(local_install):
    admin, labels = after_runs(local_install, Conditions(), runs=60)
    cases = admin.post("evaluations")["cases"]
    for memory_id in labels[0]["relevantIds"]:
        admin.ok("DELETE", f"memories/{memory_id}")
    assert admin.post("evaluations")["cases"] == cases > 0


def test_the_benchmarks_direct_path_ranks_as_the_api_does(local_install, monkeypatch):
    # When the query space and the weights are fitted again depends on the ledger's ids, which are random.
    monkeypatch.setattr(value_space, "is_milestone", lambda *_: False)
    monkeypatch.setattr(experience_sample, "is_milestone", lambda *_: True)
    world = World((TOPICS + DECOYS, QUERIES), seed=2, runs=80)
    direct, api = Direct(Candidates(world), switch=True), Meritmem(local_install, world, switch=True)
    assert world.play(direct, Conditions()) == world.play(api, Conditions())
    assert [*map(direct.search, range(20))] == [*map(api.search, range(20))]


def test_labels_give_the_usual_measures_and_use_no_quota(admin):
    admin.load(*TOPICS, *DECOYS)
    query = QUERIES[0][0]
    _, second, _, fourth = admin.found(query, limit=4)
    admin.configure(quota={"monthlyOperations": 1})
    queries = [{"query": query, "relevantIds": ids} for ids in ([second, fourth], ["mem_gone"])]
    result = admin.post("evaluations", queries=queries, k=3)
    ndcg = 1 / math.log2(3) / (1 + 1 / math.log2(3))
    assert result["off"] == result["on"] == pytest.approx({"recall": 0.5, "mrr": 0.5, "ndcg": ndcg}, abs=1e-4)
    assert (result["cases"], result["skipped"], result["verdict"]) == (1, 1, "too_little_data")
    assert len(admin.all("runs")) == 1
    assert admin.call("POST", "evaluations", {"queries": queries[1:]}).error == (422, "INVALID_REQUEST")


def test_an_empty_workspace_has_too_little_data_and_only_an_admin_may_ask(admin, alice):
    assert admin.post("evaluations")["verdict"] == "too_little_data"
    assert alice.call("POST", "evaluations", {}).status == 403


def test_labels_stop_when_time_is_up_and_wait_for_the_embedder(local_install, monkeypatch):
    admin, labels = after_runs(local_install, Conditions(), runs=1)
    monkeypatch.setattr(Call, "has_time", False)
    result = admin.post("evaluations", queries=labels)
    assert (result["cases"], result["skipped"]) == (16, 20)
    assert "Time ran out" in result["explanation"]
    local_install.app.embedder.is_down = True
    assert admin.call("POST", "evaluations", {"queries": labels}).status == 503
