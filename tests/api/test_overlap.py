"""A call does part of its work on a second thread while it waits for the model."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from meritmem.meanwhile import Meanwhile, about_to_wait
from tests.support.install import CachingEmbedder, Install

NOTES = [f"The {name} service keeps its logs for {days} days." for days, name in enumerate("abcdefgh", 2)]


class InterruptedEmbedder(CachingEmbedder):
    """Runs `interruption` once, after the helper has done its part of the call."""

    interruption = None

    def __init__(self):
        self.seen = []

    def embed(self, texts):
        self.seen += texts
        about_to_wait()
        interruption, self.interruption = self.interruption, None
        if interruption:
            with ThreadPoolExecutor(1) as other_caller:
                other_caller.submit(_after_the_helper, interruption).result()
        return super().embed(texts)


def _after_the_helper(work):
    reached = threading.Event()
    with Meanwhile(reached.set):
        about_to_wait()
    assert reached.wait(30)
    work()


@pytest.fixture
def install(store):
    return Install(*store, embedder=InterruptedEmbedder())


def test_a_search_holds_when_the_index_changes_while_its_query_is_embedded(install, admin):
    ids = admin.load(*NOTES)

    def change_the_index():
        admin.ok("DELETE", f"memories/{ids[0]}")
        admin.load("The audit service keeps its logs for a year.")
        admin.search("audit")

    install.app.embedder.interruption = change_the_index
    overlapped = admin.found("how long are logs kept?")
    assert overlapped == admin.found("how long are logs kept?")
    assert (len(overlapped), ids[0] in overlapped) == (8, False)


def test_a_write_meets_a_twin_that_lands_while_it_is_embedded(install, alice):
    first = []
    install.app.embedder.interruption = lambda: first.append(alice.remember(NOTES[0]))
    assert [alice.remember(NOTES[0])] == first


def test_a_search_does_not_wait_for_a_helper_that_another_call_has(admin):
    ids, release = admin.load(*NOTES), threading.Event()
    with Meanwhile(lambda: release.wait(30)) as held:
        about_to_wait()
    try:
        assert set(admin.found("how long are logs kept?")) == set(ids)
    finally:
        release.set()
    assert held.result()


def try_search(api, query, **fields):
    return api.call("POST", "/v1/retrieve", {"query": query, **fields}).status


def test_a_key_that_was_never_accepted_makes_the_model_do_nothing(install, admin):
    assert try_search(replace(admin, key="made-up"), "logs") == 401
    assert install.app.embedder.seen == []


@pytest.mark.parametrize("fields", [{}, {"limit": 0}])
def test_a_key_revoked_since_its_last_search_is_refused_and_costs_one_embedding_at_most(install, admin, alice, fields):
    alice.search("first")
    admin.ok("DELETE", f"keys/{alice.key_id}")
    assert [try_search(alice, "second", **fields), try_search(alice, "third")] == [401, 401]
    assert "third" not in install.app.embedder.seen
    assert len(admin.all("runs")) == 1


def test_a_known_key_is_told_of_a_bad_field_and_can_go_on(alice):
    assert [try_search(alice, "logs", limit=limit) for limit in (1, 0, 1, 1)] == [200, 422, 200, 200]


def test_a_remote_model_sees_no_query_of_a_refused_search(store):
    remote = InterruptedEmbedder()
    remote.name = "remote"
    admin = Install(*store, embedder=remote).admin
    revoked, over_quota = admin.agent("ann"), admin.agent("bob")
    admin.configure(quota={"monthlyOperations": 2})
    assert [try_search(revoked, "allowed"), try_search(over_quota, "allowed")] == [200, 200]
    admin.ok("DELETE", f"keys/{revoked.key_id}")
    assert [try_search(revoked, "refused"), try_search(over_quota, "refused")] == [401, 429]
    assert set(remote.seen) == {"allowed"}


def test_a_search_that_an_erase_overtakes_is_told_that_the_workspace_is_gone(install, admin):
    doomed = admin.new_workspace("doomed")
    doomed.load(*NOTES)
    install.app.embedder.interruption = lambda: doomed.ok("DELETE", "")
    assert try_search(doomed, "how long are logs kept?", workspaceId="doomed") == 404
