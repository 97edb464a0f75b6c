"""The time of every operation over HTTP on the local server, at several sizes, with mem0 beside it."""

import argparse
import os
import shutil
import tempfile
import time
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from statistics import fmean, median

from meritmem.search.onnx_embedder import OnnxEmbedder
from tests.benchmarks import mem0_peer
from tests.benchmarks.workload import Timed, Workload, embedding_times, memory_mib, p95
from tests.support.server import Server

SEARCHES = 300
TURN, PEER_TURN, WRITE_TURNS = 50, 20, 3
"""The floor, meritmem and mem0 take turns, so that all meet the same load on the machine."""
SETTLE_SECONDS = 3
"""For the jobs that earlier writes left, which would slow mem0's turn."""
BURST = 700
"""Writes with no pause: enough to meet the jobs that store their vectors."""
ROOM = 2500
"""Left free of the 100,000 that a workspace may hold, for the writes that are timed."""
CONSOLE_PATHS = ("stats", "impact", "memories", "review", "runs", "procedures", "keys")


def filled(folder, workload, size):
    """A data folder of that size, kept so that a later run need not embed it again."""
    data = folder / f"meritmem-{size}"
    if not data.exists():
        with Server(folder / "filling") as server:
            texts = workload.memories(min(size, 100_000 - ROOM))
            server.admin.load(*({"content": text, "runId": f"run-{n // 20}"} for n, text in enumerate(texts)))
            time.sleep(3 + size / 10_000)  # For the background snapshot.
        (folder / "filling").rename(data)
    return data


@contextmanager
def copied(store):
    with tempfile.TemporaryDirectory(dir=store.parent) as scratch:
        copy = shutil.copytree(store, Path(scratch, "data"))
        os.sync()  # Or the first commits would wait for the copy.
        yield copy


def measure(data, workload, start_peer):
    """meritmem's figures, and the peer's. With no peer, those are empty."""
    started = time.perf_counter()
    with Server(data) as server, ExitStack() as stack:
        server.admin.search("the first search")
        figures = {"process start to first search": (time.perf_counter() - started) * 1000}
        peer = stack.enter_context(start_peer())
        agent, admin = Timed(server, server.admin.agent("benchmark")), Timed(server, server.admin)
        agent.each(lambda api, query: api.search(query), workload.queries(0, 30))
        figures |= the_searches(agent, admin, workload, peer)
        figures |= the_writes(agent, workload, peer)
        figures["peak memory, MiB"] = memory_mib(server.process.pid)
        figures |= the_rest(agent, admin, workload)
        return figures, peer.figures()


def the_searches(agent, admin, workload, peer):
    def used_first(api, search):
        ids = [entry["id"] for entry in search["entries"]]
        return api.feedback(search, usedEntryIds=ids[:1], ignoredEntryIds=ids[1:])

    def in_turns(first, rival):
        floor, searches, searching = [], [], []
        for start in range(first, first + SEARCHES, TURN):
            queries = workload.queries(start, TURN)
            floor += embedding_times(embedder, queries)
            replies, times = agent.each(lambda api, query: api.search(query), queries)
            searches, searching = searches + replies, searching + times
            rival.take_turn("search", queries[:PEER_TURN])
        return median(floor), searches, searching

    embedder = OnnxEmbedder()
    floor, searches, searching = in_turns(30, peer)
    _, feedback = agent.each(used_first, searches)
    _, outcome = agent.each(lambda api, search: api.outcome(search, buildSuccess=True), searches)
    admin.api.configure(retrieval={"valueAware": {"enabled": True}})
    value_floor, _, value_aware = in_turns(800, NoPeer())
    admin.api.configure(retrieval={"valueAware": {"enabled": False}})
    return {
        "floor: one query embedding": floor,
        "search": median(searching),
        "search, in floors": median(searching) / floor,
        "search p95": p95(searching),
        "search, value-aware": median(value_aware),
        "search, value-aware, in floors": median(value_aware) / value_floor,
        "feedback": median(feedback),
        "outcome": median(outcome),
    }


def the_writes(agent, workload, peer):
    def write_then_search(api, pair):
        return api.write(pair[0]), api.search(pair[1])

    pairs = zip(workload.new_facts(SEARCHES), workload.queries(400, SEARCHES), strict=True)
    _, mixed = agent.each(write_then_search, pairs)
    writing = []
    for _ in range(WRITE_TURNS):
        facts = workload.new_facts(100)
        time.sleep(SETTLE_SECONDS)
        peer.take_turn("add", facts)
        writing += agent.each(lambda api, fact: api.write(fact), facts)[1]
    _, burst = agent.each(lambda api, fact: api.write(fact), workload.new_facts(BURST))
    return {
        "search after each write": median(mixed[1::2]),
        "search after each write, p95": p95(mixed[1::2]),
        "write one fact": median(writing),
        "write one fact, between searches": median(mixed[::2]),
        f"write one fact, {BURST} in a row": median(burst),
        f"write one fact, {BURST} in a row, mean": fmean(burst),
        f"write one fact, {BURST} in a row, p95": p95(burst),
    }


def the_rest(agent, admin, workload):
    def typical(timed, call, items):
        return median(timed.each(call, items)[1])

    batches = [workload.new_facts(100) for _ in range(3)]
    figures = {"write 100 facts": typical(agent, lambda api, facts: api.write(*facts), batches)}
    figures["import 500"] = typical(admin, lambda api, texts: api.load(*texts), [workload.new_facts(500)])
    for path in CONSOLE_PATHS:
        figures[f"GET {path}"] = typical(admin, lambda api, it: api.get(it), [path] * 15)
    ids = [memory["id"] for memory in admin.api.get("review")["items"]]
    return figures | {
        "GET a memory": typical(admin, lambda api, id_: api.memory(id_), ids),
        "GET its history": typical(admin, lambda api, id_: api.get(f"memories/{id_}/history"), ids),
        "approve": typical(admin, lambda api, id_: api.review(id_), ids[:20]),
        "export a page": typical(admin, lambda api, _: api.get("export"), range(5)),
        "forget": typical(admin, lambda api, id_: api.ok("DELETE", f"memories/{id_}"), ids[20:40]),
        "erase, first reply": typical(admin, lambda api, _: api.ok("DELETE", ""), [0]),
    }


class NoPeer:
    def take_turn(self, call, texts):
        pass

    def figures(self):
        return {}


class Mem0:
    def __init__(self, started, pid, times):
        self._pid, self._times, self._taken = pid, times, {"search": [], "add": []}
        times("search", ["the first search"])
        self._start_up = (time.perf_counter() - started) * 1000

    def take_turn(self, call, texts):
        self._taken[call] += self._times(call, texts)

    def figures(self):
        return {
            "process start to first search": self._start_up,
            "search": median(self._taken["search"]),
            "search p95": p95(self._taken["search"]),
            "write one fact": median(self._taken["add"]),
            "peak memory, MiB": memory_mib(self._pid),
        }


@contextmanager
def peer_of_size(python, folder, workload, size):
    if not python or size > 10_000:
        yield NoPeer()
        return
    store = folder / f"mem0-{size}"
    if not store.exists():
        with mem0_peer.running(python, folder / "mem0-filling") as (_, times):
            times("add", workload.memories(size))
        (folder / "mem0-filling").rename(store)
    with copied(store) as copy:
        started = time.perf_counter()
        with mem0_peer.running(python, copy) as process:
            yield Mem0(started, *process)


def print_table(columns):
    print(f"| ms, p50 unless named | {' | '.join(f'{name}, {size:,}' for name, size in columns)} |")
    print(f"| --- |{' ---: |' * len(columns)}")
    for row in next(iter(columns.values())):
        cells = ("" if row not in it else f"{it[row]:,.{2 if it[row] < 10 else 0}f}" for it in columns.values())
        print(f"| {row} | {' | '.join(cells)} |")


def plot(columns, path):
    from matplotlib import pyplot

    figure, axes = pyplot.subplots(figsize=(7, 3.8), layout="constrained")
    for system, row in (("mem0", "search"), ("meritmem", "search"), ("meritmem", "floor: one query embedding")):
        points = [(size, figures[row]) for (name, size), figures in columns.items() if name == system]
        if points:
            style, label = ("o-", system) if row == "search" else ("k:", row)
            axes.loglog(*zip(*points, strict=True), style, label=label)
    axes.set(xlabel="memories in the workspace", ylabel="search p50, ms")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=110)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_folder", type=Path, help="see datasets.py")
    parser.add_argument("stores", type=Path, help="a folder in which the filled stores are kept between runs")
    parser.add_argument("--sizes", type=int, nargs="*", default=[600, 10_000, 100_000])
    parser.add_argument("--mem0", metavar="PYTHON", help="the Python of mem0's environment; see mem0_peer.py")
    parser.add_argument("--plot", type=Path, help="a PNG file to write; needs matplotlib")
    options = parser.parse_args()
    options.stores.mkdir(parents=True, exist_ok=True)
    workload, results = Workload(options.data_folder), {}
    for size in options.sizes:
        start_peer = partial(peer_of_size, options.mem0, options.stores.resolve(), workload, size)
        with copied(filled(options.stores, workload, size)) as copy:
            results["meritmem", size], peers = measure(copy, workload, start_peer)
        if peers:
            results["mem0", size] = peers
    print_table(results)
    if options.plot:
        plot(results, options.plot)
