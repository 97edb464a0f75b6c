"""The local server answers a small write before its vectors exist. No caller can tell."""

import threading

import pytest

from meritmem.storage.layout import Layout
from meritmem.storage.session import scan
from tests.support.install import CachingEmbedder, Install

CAR, ASKING = "The automobile is parked outside.", "where is my car?"
"""They share no word, so only a vector can match them."""


class HeldEmbedder(CachingEmbedder):
    """Lists what it embeds. In the background it waits for `may_go_on`."""

    def __init__(self):
        self.texts, self.may_go_on = [], threading.Event()
        self.may_go_on.set()

    def embed(self, texts):
        if threading.current_thread().name.startswith("meritmem-embed"):
            assert self.may_go_on.wait(30)
        self.texts += texts
        return super().embed(texts)


@pytest.fixture
def install(store):
    install = Install(*store, embedder=HeldEmbedder(), embeds_after_replying=True)
    install.app.warm_up()
    yield install
    install.app.embedder.may_go_on.set()


def stored_vectors(install):
    return [bool(memory.embedding) for _, memory in scan(install.app.table, Layout("default").memories)]


def ranked(api):
    return [(entry["id"], entry["score"]) for entry in api.search(ASKING)["entries"]]


def test_a_write_does_not_wait_for_the_model_and_is_found_by_meaning_on_any_instance(install, alice):
    install.app.embedder.may_go_on.clear()
    reply = alice.write(CAR)
    assert (reply["enrichment_status"], reply["diagnostics"]["degraded"]) == ("complete", False)
    assert stored_vectors(install) == [False]

    after_a_crash = ranked(install.another_instance().serving(alice))
    assert [id_ for id_, _ in after_a_crash] == reply["committed_memory_ids"]
    install.app.embedder.may_go_on.set()
    assert ranked(alice) == after_a_crash
    assert install.run_jobs() == ["embed"]
    assert (stored_vectors(install), ranked(alice)) == ([True], after_a_crash)
    assert install.app.embedder.texts.count(CAR) == 1


def test_past_a_short_queue_a_write_embeds_its_own_texts(install, alice):
    install.app.embedder.may_go_on.clear()
    for number in range(10):
        alice.write(f"Ticket {number} mentions billing.")
    assert stored_vectors(install) == [False] * 8 + [True] * 2


def test_a_vector_that_only_a_snapshot_holds_is_still_stored(install, admin, alice):
    alice.write(CAR)
    admin.ok("DELETE", f"memories/{admin.load('This makes a snapshot be written.')[0]}")
    other = install.another_instance(embedder=HeldEmbedder())
    install.app.search_mode, install.app.embedder.load = "keywords", lambda: False  # Puts the embed job off.
    assert "compact" in install.run_jobs(after_seconds=5)
    assert (stored_vectors(install), len(other.serving(alice).found(ASKING))) == ([False], 1)
    assert CAR not in other.app.embedder.texts
    other.run_jobs(after_seconds=60)
    assert stored_vectors(install) == [True]


def test_a_memory_changed_before_its_vector_is_stored_gets_that_of_its_text(install, admin, alice):
    held = alice.write(CAR, review_required=True)["committed_memory_ids"][0]
    edited, forgotten = alice.remember("The vehicle is in the garage."), alice.remember("My van is in the yard.")
    admin.review(held)
    alice.ok("PATCH", f"memories/{edited}", {"content": "Backups run nightly."})
    alice.ok("DELETE", f"memories/{forgotten}")
    assert alice.found(ASKING) == [held]
    install.run_jobs()
    assert (install.another_instance().serving(alice).found(ASKING), stored_vectors(install)) == ([held], [True] * 2)


def test_an_instance_without_the_model_finds_it_by_keywords_until_the_job_has_run(install, alice):
    car = alice.remember(CAR)
    other = install.another_instance()
    other.app.embedder.is_down = True
    assert other.serving(alice).found("automobile") == [car]
    other.app.embedder.is_down = False
    other.run_jobs()
    assert other.serving(alice).found(ASKING) == [car]


def test_a_write_that_stores_no_memory_leaves_no_job(install, alice):
    alice.write(CAR)
    assert install.run_jobs() == ["embed"]
    alice.write(CAR)
    assert install.run_jobs() == []
