"""A call does part of its work on a second thread while it waits for the model."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from meritmem.meanwhile import Meanwhile, about_to_wait
from tests.support.install import CachingEmbedder, Install

NOTES = [f"The {name} service keeps its logs for {days} days." for days, name in enumerate("abcdefgh", 2)]


class InterruptedEmbedder(CachingEmbedder):
    """Runs `interruption` once, after the helper has done its part of the call."""

    interruption = None

    def embed(self, texts):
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
