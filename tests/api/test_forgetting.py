import base64
import os
import random
import re
import struct
from concurrent.futures import ThreadPoolExecutor, wait
from threading import Event

import pytest

from meritmem.domain.record import digest
from meritmem.domain.statements import fingerprint
from meritmem.search.terms import terms
from meritmem.service.upkeep import schedule_upkeep
from meritmem.storage.layout import WORKSPACES
from meritmem.storage.session import Session
from meritmem.storage.table import Put, RowKey
from tests.support.faults import WatchedTable
from tests.support.install import Install
from tests.support.traces import stored_bytes, traces

FIRST = "The zebrafish tank stands in room Quokka."
SECOND = "The zebrafish tank stands in room Wombat."
WORDS = ("zebrafish", "Quokka", "Wombat", "axolotl", "narwhal", "pangolin", "okapi", "tapir", "ibex")


def vector_forms(install, text):
    """As a snapshot holds it, and as a row does."""
    vector = install.app.embedder.embed([text])[0].vector
    return vector, base64.urlsafe_b64encode(vector)


def with_little_time(monkeypatch, checks):
    """Each call and each job runs out of time once it has looked at the clock this often."""

    def has_time(call):
        call.looks = getattr(call, "looks", 0) + 1
        return call.looks <= checks

    monkeypatch.setattr("meritmem.service.call.Call.has_time", property(has_time))


def spread_a_memory(admin, alice, bob, **about):
    """One memory whose words are in every kind of record, and another written with it."""
    fact = {"content": FIRST, "tags": ["axolotl"], "metadata": {"keeper": "narwhal"}, "key": "tapir"}
    turn = {"user_message": "My pangolin says Quokka has the fish.", "assistant_response": "An okapi agrees."}
    body = {"observed_facts": [fact, "Backups run nightly."], "request_id": "q", "run_id": "r", **turn, **about}
    memory_id, other_id = alice.write(**body)["committed_memory_ids"]
    copy_id = bob.remember(FIRST, **about)
    admin.review(memory_id, note="Checked with the ibex.")
    assert admin.memory(copy_id)["supersededBy"] == memory_id
    bob.write(FIRST.lower(), user_message="The ibex told me.", **about)
    admin.ok("PATCH", f"memories/{memory_id}", {"content": SECOND})
    alice.post(f"memories/{memory_id}/rating", rating="good", note="Wombat is right.")
    alice.write(assistant_response=f"As noted, {SECOND.upper()} Anything else?", run_id="later", **about)
    alice.post(f"memories/{other_id}/rating", rating="good", note=f"Unlike '{FIRST}', this holds.")
    search = alice.search("where are the fish kept?", runId="r", userId=about.get("user_id"))
    alice.outcome("r", buildSuccess=True, notes=f"Relied on: {SECOND}")
    return memory_id, other_id, body, search


def test_a_forgotten_memory_leaves_no_trace_in_any_item_or_file(install, admin, alice, bob):
    memory_id, other_id, _, _ = spread_a_memory(admin, alice, bob)
    admin.ok("DELETE", f"memories/{alice.remember('This makes a snapshot be written.')}")
    install.run_jobs()
    posting = struct.pack("<q", terms("zebrafish")[0])
    lookup = digest(None, fingerprint(SECOND), "False")
    in_rows, in_snapshots = (
        (*WORDS, "ZEBRAFISH", lookup, vector_forms(install, SECOND)[1]),
        (posting, vector_forms(install, SECOND)[0]),
    )
    assert traces(install, *in_rows, *in_snapshots) == [*in_rows, *in_snapshots]

    assert admin.ok("DELETE", f"memories/{memory_id}") == {"deleted": True}
    assert traces(install, *in_rows) == []
    install.run_jobs()
    assert traces(install, *in_snapshots, *vector_forms(install, FIRST), "remains#", "quotes#") == []

    assert admin.call("DELETE", f"memories/{memory_id}").error == (404, "MEMORY_NOT_FOUND")
    assert [it["id"] for it in admin.all("memories")] == [other_id]
    written, rated = alice.all(f"memories/{other_id}/history")[:2]
    assert [it["content"] for it in written["evidence"]["candidates"]] == ["[forgotten]", "Backups run nightly."]
    assert rated["note"] == "Unlike '[forgotten].', this holds."
    assert alice.all("evidence", trailId="later")[0]["assistantResponse"] == "As noted, [forgotten]. Anything else?"


def test_nothing_brings_a_forgotten_memory_back(install, admin, alice, bob):
    memory_id, other_id, body, search = spread_a_memory(admin, alice, bob)
    warm = install.another_instance().serving(alice)
    assert memory_id in warm.found("zebrafish tank")
    admin.ok("DELETE", f"memories/{memory_id}")

    again = warm.search("zebrafish tank")
    assert (again["entries"], "zebrafish" in again["context"]) == ([], False)
    assert alice.outcome(search, buildSuccess=True)["creditedReceiptIds"] == [search["receiptId"]]
    assert alice.feedback(search, usedEntryIds=[memory_id])["usedCount"] == 1
    replay = alice.write(**body)
    assert (replay["committed_memory_ids"], replay["skipped_candidates"][0]["reason"]) == ([other_id], "forgotten")
    install.run_jobs()
    assert admin.call("GET", f"memories/{memory_id}").status == 404
    assert install.another_instance().serving(admin).found("zebrafish tank") == []
    assert traces(install, *WORDS) == []


def test_an_interrupted_write_does_not_go_on_to_store_what_was_forgotten(local_install, monkeypatch):
    monkeypatch.setattr(local_install.app.table, "transaction_limit", 24)
    alice = local_install.admin.agent("alice")
    facts = [FIRST, *(f"Team {name} owns the {name} dashboard." for name in ("red", "green", "blue", "grey")), FIRST]
    for fail_at in range(20):
        broken = local_install.another_instance(WatchedTable(local_install.app.table, fail_at)).serving(alice)
        assert broken.try_write(*facts, request_id="q").status == 503
        if stored := alice.all("memories"):
            break
    alice.ok("DELETE", f"memories/{stored[-1]['id']}")
    assert [it["index"] for it in alice.write(*facts, request_id="q")["skipped_candidates"]] == [0, 5]
    assert traces(local_install, "zebrafish") == []


def test_an_agent_forgets_only_what_is_its_own(admin, alice, bob):
    own, theirs = alice.remember(FIRST), bob.remember(FIRST, user_message=FIRST)
    (shared,) = admin.load("Backups run nightly.")
    assert alice.call("DELETE", f"memories/{theirs}").error == (404, "MEMORY_NOT_FOUND")
    assert alice.call("DELETE", f"memories/{shared}").error == (403, "FORBIDDEN")
    assert alice.call("DELETE", "users/ann").error == (403, "FORBIDDEN")
    assert alice.call("DELETE", "").error == (403, "FORBIDDEN")
    alice.ok("DELETE", f"memories/{own}")
    evidence = bob.all(f"memories/{theirs}/history")[0]["evidence"]
    assert (evidence["userMessage"], evidence["candidates"][0]["content"]) == (FIRST, FIRST)
    assert alice.write(FIRST)["dedupe_supersession_decisions"][0]["decision"] == "new"


@pytest.mark.parametrize("text", [FIRST, "数据库每晚自动备份到冷存储", "Резервные копии хранятся в подвале."])
def test_rejected_text_procedures_and_other_scripts_are_forgotten_too(local_install, text):
    admin = local_install.admin
    alice = admin.agent("alice")
    rejected = alice.remember(text)
    admin.review(rejected, "reject")
    assert alice.write(text, "Backups run nightly.")["skipped_candidates"][0]["reason"] == "rejected_before"
    alice.write(user_message=f"好的{text}谢谢")
    procedure = alice.post("procedures", title="Feed the okapi", steps=["Fetch the pangolin."])["id"]
    for memory_id in (rejected, procedure):
        admin.ok("DELETE", f"memories/{memory_id}")
    assert traces(local_install, text[:-1], "okapi", "pangolin") == []
    assert admin.all("procedures") == []


def test_a_procedure_that_was_made_from_a_decision_goes_with_it_also_after_a_move(local_install):
    source = local_install.admin
    for number in range(3):
        (decision,) = source.write(decisions=["Feed the okapi first."], run_id=f"r{number}")["committed_memory_ids"]
        source.outcome(f"r{number}", buildSuccess=True)
    schedule_upkeep(local_install.app)
    local_install.run_jobs()
    copy = source.new_workspace("copy")
    copy.ok("POST", "import", source.get("export"))
    for api in (source, copy):
        assert len(api.all("procedures")) == 1
        api.ok("DELETE", f"memories/{decision}")
    assert traces(local_install, "okapi", "derived#") == []


def test_forgetting_a_user_takes_all_of_theirs_and_leaves_a_similar_name_whole(install, admin, alice, bob):
    _, _, body, search = spread_a_memory(admin, alice, bob, user_id="team-1")
    alice.outcome(search, buildSuccess=True)
    alice.write("Thanks, tapir!", user_message="Only an ibex here.", user_id="team-1")
    kept = [alice.remember("Backups run nightly.", user_message="Backups run nightly.", user_id="team-10")]
    kept += admin.load("The fish are fed at noon.")
    credited = alice.search("when are the fish fed?", userId="team-1", runId="fed")
    alice.outcome(credited, buildSuccess=True)
    admin.ok("DELETE", f"memories/{alice.remember('This makes a snapshot be written.')}")
    install.run_jobs()
    queries = vector_forms(install, "when are the fish fed?")
    assert traces(install, *queries) == [*queries]
    before = [(admin.memory(id_), admin.all(f"memories/{id_}/history")) for id_ in kept]

    assert admin.ok("DELETE", "users/team-1") == {"deleted": True, "complete": True}
    assert alice.write(**body)["retained_memories"] == []
    assert traces(install, *WORDS, '"team-1"', r"\"team-1\"") == []
    install.run_jobs()
    assert traces(install, *queries, *vector_forms(install, SECOND)) == []
    assert [it["id"] for it in admin.all("memories")] == kept[::-1]
    # With no snapshot, a cold instance sums the ledger's rows, which must have kept their credit.
    install.app.blobs.delete_folder(Session(install.app.table).get(WORKSPACES / "default").incarnation)
    for api in (admin, install.another_instance().serving(admin)):
        assert [(api.memory(id_), api.all(f"memories/{id_}/history")) for id_ in kept] == before


def test_what_is_written_about_a_user_after_forgetting_stays(install, admin, alice):
    alice.write(FIRST, user_id="a/b")
    admin.ok("DELETE", "users/a/b")
    assert admin.all("memories") == []
    later = alice.remember(FIRST, user_id="a/b")
    assert "forget_user" in install.run_jobs()
    assert alice.all(f"memories/{later}/history")[0]["evidence"]["candidates"][0]["content"] == FIRST


def test_erasing_leaves_nothing_and_the_name_starts_again_empty(install):
    erased, neighbour = install.admin.new_workspace("team-1"), install.admin.new_workspace("team-10")
    alice, owner = erased.agent("gazelle"), erased.agent("owner", permissions=["admin"])
    spread_a_memory(erased, alice, erased.agent("bob"))
    alice.outcome("held-heron", buildSuccess=True, final=False)
    for api in (erased, neighbour):
        api.post("ci-bindings", source="codebuild", project=f"{api.workspace}-mongoose")
    erased.ok("DELETE", f"memories/{alice.remember('This makes a snapshot be written.')}")
    neighbours_agent = neighbour.agent("alice")
    kept = neighbours_agent.remember("Backups run nightly.")
    install.run_jobs()
    warm = install.another_instance()
    assert warm.serving(erased).found("zebrafish tank")

    assert owner.ok("DELETE", "") == {"deleted": True, "complete": True}
    assert traces(install, *WORDS, "gazelle", "heron", "team-1-mongoose", *vector_forms(install, SECOND)) == []
    assert erased.call("GET", "memories").error == (404, "WORKSPACE_NOT_FOUND")
    assert [it["workspaceId"] for it in install.admin.all("/v1/workspaces")] == ["default", "team-10"]
    assert (neighbours_agent.found("backups"), len(neighbour.all("ci-bindings"))) == ([kept], 1)

    again = warm.serving(install.admin.new_workspace("team-1"))
    assert [warm.serving(api).call("GET", "memories").status for api in (alice, owner)] == [401, 401]
    assert [again.all(path) for path in ("memories", "runs", "keys", "ci-bindings", "review")] == [[]] * 5
    assert again.found("zebrafish tank") == []
    fresh = again.load("Restores are tested monthly.")
    assert "erase" in install.run_jobs()
    assert again.found("restores") == fresh


@pytest.mark.parametrize("path", ["users/ann", ""])
def test_work_that_runs_out_of_time_is_finished_by_a_job(local_install, monkeypatch, path):
    monkeypatch.setattr(local_install.app.table, "transaction_limit", 100)
    admin = local_install.admin
    local_install.app.embedder.is_down = True
    for start in range(0, 260, 65):
        admin.write(*(f"Zebrafish z{n} swims in tank t{n}." for n in range(start, start + 65)), user_id="ann")
    listed = [it["id"] for it in admin.all("memories", limit=50)]
    assert len(listed) == len(set(listed)) == 260
    local_install.app.embedder.is_down = False

    with_little_time(monkeypatch, checks=3)
    assert admin.ok("DELETE", path)["complete"] is False
    assert admin.call("GET", "export").status == (503 if path else 404)
    local_install.run_jobs()
    assert traces(local_install, "Zebrafish", "leaving#", "remains#", "quotes#") == []
    assert admin.all("memories" if path else "/v1/workspaces") == []


def test_in_a_large_workspace_a_job_cuts_the_quotes_and_export_waits_for_it(local_install, monkeypatch):
    monkeypatch.setattr("meritmem.service.forget_quotes._SMALL_WORKSPACE", -1)
    admin = local_install.admin
    for text, finish in ((FIRST, local_install.run_jobs), (SECOND, lambda: admin.get("export"))):
        for number in range(12):
            admin.write(user_message=f"Turn {number}: {text}")
        admin.ok("DELETE", f"memories/{admin.remember(text)}")
        assert traces(local_install, text) == [text]
        with monkeypatch.context() as patch:
            with_little_time(patch, checks=3 if text == FIRST else 100)
            assert "zebrafish" not in str(finish())
        assert traces(local_install, text) == []


@pytest.mark.parametrize("target", ["memory", "user", "workspace"])
def test_a_crash_at_any_storage_call_is_made_good_by_the_job_or_a_retry(tmp_path, target):
    seed = Install.on_sqlite(tmp_path)
    alice, bob = seed.admin.agent("alice"), seed.admin.agent("bob")
    memory_id, _, _, search = spread_a_memory(seed.admin, alice, bob, user_id="ann")
    alice.outcome(search, buildSuccess=True)
    seed.app.table.close()
    path = {"memory": f"memories/{memory_id}", "user": "users/ann", "workspace": ""}[target]

    def crash(fail_at, after):
        folder = tmp_path / f"{fail_at}-{after}"
        folder.mkdir()
        (folder / "meritmem.db").write_bytes((tmp_path / "meritmem.db").read_bytes())
        install = Install.on_sqlite(folder, token=seed.admin.key)
        table = WatchedTable(install.app.table, fail_at, after)
        status = install.another_instance(table).admin.call("DELETE", path).status
        began = "transact" in table.calls[: None if after or fail_at is None else -1]
        if not began:
            assert install.admin.memory(memory_id)["content"] == SECOND
            install.admin.ok("DELETE", path)
        install.run_jobs()
        assert traces(install, *WORDS, "remains#", "quotes#", "leaving#") == [], (fail_at, after)
        install.app.table.close()
        return status, table.calls

    _, calls = crash(None, False)
    writes = [at for at, method in enumerate(calls) if method not in ("get", "query")]
    # A crash at a read leaves the store as one just after the write before it does.
    assert len(writes) > 5
    assert {crash(at, after)[0] for at, after in [(writes[0], False), *((at, True) for at in writes)]} == {503}


def test_a_slow_snapshot_writer_does_not_put_a_forgotten_vector_back(local_install):
    admin, blobs = local_install.admin, local_install.app.blobs
    first, second = admin.load("This makes a snapshot be written.", FIRST)
    admin.ok("DELETE", f"memories/{first}")
    other, put = local_install.another_instance(), blobs.put

    def overtaken(folder, name, data):
        if name == "index":
            blobs.put = put
            other.admin.ok("DELETE", f"memories/{second}")
            other.run_jobs(after_seconds=5)
        put(folder, name, data)

    blobs.put = overtaken
    local_install.run_jobs()
    assert admin.all("memories") == []
    assert traces(local_install, *vector_forms(local_install, FIRST)) == []


def test_an_erase_that_meets_the_snapshot_job_succeeds_and_leaves_no_snapshot(local_install, tmp_path, monkeypatch):
    admin, other = local_install.admin, local_install.another_instance()
    first, second, _ = admin.load("This makes a snapshot be written.", "And this another.", FIRST)
    admin.ok("DELETE", f"memories/{first}")
    local_install.run_jobs()
    admin.ok("DELETE", f"memories/{second}")
    is_writing, is_emptied, put, rmdir = Event(), Event(), other.app.blobs.put, os.rmdir

    def put_late(*arguments):
        is_writing.set()
        is_emptied.wait()
        put(*arguments)

    def rmdir_late(*arguments, **options):
        if not is_emptied.is_set():
            is_emptied.set()
            wait([job], timeout=0.2)
        rmdir(*arguments, **options)

    monkeypatch.setattr(other.app.blobs, "put", put_late)
    monkeypatch.setattr(os, "rmdir", rmdir_late)
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(other.run_jobs, 5)
        is_writing.wait()
        assert admin.ok("DELETE", "")["complete"]
    assert "compact" in job.result()
    assert not list((tmp_path / "snapshots").glob("*/*"))


@pytest.mark.parametrize("path", ["memories/{}", "users/ann", ""])
def test_sqlite_keeps_no_copy_in_pages_that_it_has_rebalanced(local_install, path):
    """`secure_delete` misses about one deleted row in 2,000, so the rows are written past the API, which is slower."""
    table, rng, live = local_install.app.table, random.Random(1), []

    def row(number):
        body = f"<canary{number}>" * 3 + "x" * rng.choice((20, 100, 300, 700, 1500))
        return Put(RowKey("memories", "churn", f"k{number}"), 1, body.encode())

    for start in range(0, 12_000, 500):
        live += range(start, start + 500)
        table.transact([*map(row, live[-500:] + rng.sample(live, 200))])
        rng.shuffle(live)
        table.delete([row(number).key for number in live[:300]])
        del live[:300]
    local_install.admin.ok("DELETE", path.format(local_install.admin.remember(FIRST, user_id="ann")))
    local_install.run_jobs(after_seconds=11)
    assert set(map(int, re.findall(rb"<canary(\d+)>", stored_bytes(local_install)))) == set(live)
