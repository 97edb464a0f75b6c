"""Value-aware selection, track records and retractions, as callers see them."""

import json
import shutil

import pytest

from meritmem.service import retraction
from meritmem.service.call import Call
from meritmem.storage.layout import Layout
from meritmem.storage.session import scan

QUERY = "how do I deploy the billing service?"
TEXTS = (
    "Deploy the billing service with the legacy Jenkins job.",
    "The billing service deploys only from the main branch.",
    "Releases of the payments backend go out through `make ship`.",
    "The office plants are watered on Mondays.",
)


def switch(admin, enabled=True, **retrieval):
    admin.configure(retrieval={"valueAware": {"enabled": enabled}, **retrieval})


def report_runs(agent, times, used, *, success=True, query=QUERY, ignored=()):
    for _ in range(times):
        search = agent.search(query)
        agent.feedback(search, usedEntryIds=[used], ignoredEntryIds=ignored)
        agent.outcome(search, buildSuccess=success)


def ranking(agent):
    return [(entry["content"], entry["score"], entry["why"]) for entry in agent.search(QUERY)["entries"]]


def test_the_order_holds_while_off_and_switching_on_helps_at_once(admin, alice, bob):
    admin.load(*TEXTS)
    before, (*_, last) = ranking(alice), alice.found(QUERY)
    report_runs(alice, 3, last)
    assert ranking(alice) == before
    switch(admin)
    best = bob.search(QUERY)["entries"][0]
    assert (best["id"], best["trustBucket"]) == (last, "trusted")
    reworded = bob.search("how is the billing service deployed?")["entries"]
    assert max(reworded, key=lambda entry: entry["why"].get("taskFit", 0))["id"] == last
    switch(admin, utilityWeight=0)
    assert ranking(alice) == before


def test_value_never_lifts_an_unrelated_memory(local_install):
    admin = local_install.admin
    *_, plants = admin.load(*TEXTS)
    related = set(admin.found(QUERY))
    switch(admin, utilityWeight=1)
    report_runs(admin, 20, plants, query="when are the plants watered?")
    report_runs(admin, 20, plants, query=f"{QUERY} And the office plants?")
    assert plants not in related
    assert set(admin.found(QUERY)) == related


@pytest.mark.parametrize(
    ("success", "author", "is_reached"), [(True, "alice", True), (False, "alice", False), (True, "bob", False)]
)
def test_a_memory_that_served_the_task_is_reached_under_a_crowd_of_closer_texts(
    local_install, success, author, is_reached
):
    admin = local_install.admin
    agents = {name: admin.agent(name) for name in ("alice", "bob")}
    served = agents[author].remember(TEXTS[2])
    report_runs(agents[author], 5, served, success=success, query="how do we deploy the billing service?")
    admin.load(*(f"The billing service deploy number {number} went out on time." for number in range(80)))
    assert served not in agents["alice"].found(QUERY, limit=50)
    switch(admin)
    assert (served in agents["alice"].found(QUERY, limit=50)) == is_reached


def test_a_search_with_the_switch_on_leaves_its_signals_for_the_ledger(install, admin):
    admin.load(*TEXTS)
    *_, last = found = admin.found(QUERY)
    report_runs(admin, 1, last)
    switch(admin)
    report_runs(admin, 1, last)
    credits = [row.entry for _, row in scan(install.app.table, Layout(admin.workspace).ledger) if row.entry.delivery]
    assert [len(entry.delivery.signals) for entry in credits] == [0, 6 * len(found)]


def test_an_untried_twin_takes_over_from_one_that_often_fails(local_install):
    admin = local_install.admin
    admin.load(*TEXTS[2:], *(f"{TEXTS[0]} (setup {name})" for name in "AB"))
    first, second, *_ = admin.found(QUERY)
    for success in (False, False, True) * 3:
        report_runs(admin, 1, first, success=success)
    switch(admin)
    assert admin.found(QUERY)[0] == second


@pytest.mark.parametrize("reports_use", [True, False])
@pytest.mark.parametrize(
    "texts",
    [
        ("Deploy the billing service with the old deploy.sh script.", "Deploy the billing service with the pipeline."),
        ("The billing service deploys to port 8080.", "The billing service deploys to port 9090."),
    ],
)
def test_an_agent_that_takes_the_first_result_is_soon_given_the_one_that_works(local_install, texts, reports_use):
    admin = local_install.admin
    admin.load(*texts, TEXTS[3])
    _, working = admin.found(QUERY)
    switch(admin)
    firsts = []
    for _ in range(10):
        search = admin.search(QUERY)
        firsts.append(search["entries"][0]["id"])
        if reports_use:
            admin.feedback(search, usedEntryIds=firsts[-1:])
        admin.outcome(search, buildSuccess=firsts[-1] == working)
    assert firsts[5:] == [working] * 5


def test_being_ignored_is_the_same_as_not_being_mentioned(local_install):
    seen = []
    for name in ("silent", "ignoring"):
        admin = local_install.admin.new_workspace(name)
        admin.load(*TEXTS)
        first, *_, last = admin.found(QUERY)
        ignored = [first] if name == "ignoring" else []
        report_runs(admin, 3, last, ignored=ignored)
        search = admin.search(QUERY)
        admin.feedback(search, ignoredEntryIds=ignored)
        admin.outcome(search, buildSuccess=True)
        switch(admin)
        seen.append((ranking(admin), admin.get(f"memories/{first}/record") | {"utilityOverTime": None}))
    assert seen[0] == seen[1]


def test_what_was_learned_is_rebuilt_from_the_ledger_alone(local_install, tmp_path):
    admin = local_install.admin
    admin.load(*TEXTS)
    first, *_, last = admin.found(QUERY)
    switch(admin)
    report_runs(admin, 600, last)
    report_runs(admin, 3, first, success=False)
    assert "compact" in local_install.run_jobs()
    expected = ranking(admin), admin.get("impact")
    from_snapshot = local_install.another_instance().admin
    assert (ranking(from_snapshot), from_snapshot.get("impact")) == expected
    shutil.rmtree(tmp_path / "snapshots")
    from_ledger = local_install.another_instance().admin
    assert (ranking(from_ledger), from_ledger.get("impact")) == expected


def test_a_record_shows_runs_uses_lift_and_utility(admin, alice, bob):
    admin.load(*TEXTS)
    first, *_, last = alice.found(QUERY)
    report_runs(alice, 3, last)
    report_runs(alice, 2, first, success=False)
    record = bob.get(f"memories/{last}/record")
    assert (record["runs"], record["uses"]) == (5, 3)
    assert record["liftLow"] < 0 < record["lift"] < record["liftHigh"]
    utilities = [point["utility"] for point in record["utilityOverTime"]]
    assert utilities == pytest.approx([2.5 / 4, 3.5 / 5, 4.5 / 6, 4.5 / 7, bob.memory(last)["utility"]], abs=1e-5)
    impact = bob.get("impact")
    assert [[it["memory"]["id"] for it in impact[side]] for side in ("helpful", "harmful")] == [[last], [first]]
    assert QUERY not in json.dumps([record, impact])


def test_records_show_a_key_only_what_it_may_see(local_install):
    admin = local_install.admin
    alice, bob = admin.agent("alice"), admin.agent("bob")
    private = alice.remember(TEXTS[0])
    (personal,) = admin.load({"content": TEXTS[1], "userId": "dana"})
    for memory_id in (private, personal):
        search = alice.search(QUERY, userId="dana")
        alice.feedback(search, usedEntryIds=[memory_id])
        alice.outcome(search, buildSuccess=False)

    def harmful(api, **query):
        return {item["memory"]["id"] for item in api.get("impact", **query)["harmful"]}

    assert (harmful(bob), harmful(bob, userId="dana")) == (set(), {personal})
    assert (harmful(alice), harmful(admin)) == ({private}, {private, personal})
    assert bob.call("GET", f"memories/{private}/record").status == 404
    admin.review(private, "reject")
    assert harmful(admin) == {personal}


def test_one_keys_reports_are_taken_back_once(admin, alice, bob):
    admin.load(*TEXTS)
    first, *_, last = alice.found(QUERY)
    switch(admin)
    report_runs(alice, 1, last)

    def state():
        figures = ("utility", "creditCount", "usageCount", "ignoredCount")
        return ranking(alice), [admin.memory(first)[name] for name in figures], admin.get(f"memories/{first}/record")

    before = state()
    report_runs(bob, 3, first, ignored=[last])
    bob.post(f"memories/{first}/rating", rating="good")
    assert state() != before
    assert bob.call("POST", "retractions", {"keyId": bob.key_id}).status == 403
    assert admin.post("retractions", keyId=bob.key_id) == {"retracted": 7, "nextCursor": None}
    assert admin.post("retractions", keyId=bob.key_id)["retracted"] == 0
    assert state() == before


def test_a_long_retraction_resumes_and_can_leave_earlier_reports_in(local_install, monkeypatch):
    admin = local_install.admin
    ci, (memory_id,) = admin.agent("ci"), admin.load(TEXTS[0])
    report_runs(ci, 2, memory_id)
    since = local_install.clock.now().isoformat()
    report_runs(ci, 70, memory_id, success=False)
    monkeypatch.setattr(retraction, "_ROWS_PER_READ", 100)
    monkeypatch.setattr(Call, "has_time", False)
    first = admin.post("retractions", keyId=ci.key_id, since=since)
    second = admin.post("retractions", keyId=ci.key_id, since=since, cursor=first["nextCursor"])
    assert (first["retracted"], second) == (96, {"retracted": 44, "nextCursor": None})
    assert admin.memory(memory_id)["creditCount"] == admin.get(f"memories/{memory_id}/record")["runs"] == 2
