"""The time of every operation over HTTP on the local server, at several sizes, with mem0 beside it."""

import argparse
import json
import os
import shutil
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean, median

from meritmem.search.onnx_embedder import OnnxEmbedder
from tests.benchmarks import mem0_peer
from tests.benchmarks.workload import Timed, Workload, embedding_times, memory_mib, p95
from tests.support.server import Server

SEARCHES = 300
TURN = 50
"""The floor and the search take turns of this many queries, so that both meet the same load on the machine."""
BURST = 700
"""Writes with no pause: enough to meet the jobs that store their vectors."""
ROOM = 2000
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


def measure(data, workload):
    figures = {}
    started = time.perf_counter()
    with Server(data) as server:
        server.admin.search("the first search")
        figures["process start to first search"] = (time.perf_counter() - started) * 1000
        agent, admin = Timed(server, server.admin.agent("benchmark")), Timed(server, server.admin)
        agent.each(lambda api, query: api.search(query), workload.queries(0, 30))
        figures |= the_loop(agent, admin, workload)
        figures["peak memory, MiB"] = memory_mib(server.process.pid)
        figures |= the_rest(agent, admin, workload)
    return figures


def the_loop(agent, admin, workload):
    def used_first(api, search):
        ids = [entry["id"] for entry in search["entries"]]
        return api.feedback(search, usedEntryIds=ids[:1], ignoredEntryIds=ids[1:])

    def write_then_search(api, pair):
        return api.write(pair[0]), api.search(pair[1])

    embedder, floor, searches, searching = OnnxEmbedder(), [], [], []
    for start in range(30, 30 + SEARCHES, TURN):
        queries = workload.queries(start, TURN)
        floor += embedding_times(embedder, queries)
        replies, times = agent.each(lambda api, query: api.search(query), queries)
        searches, searching = searches + replies, searching + times
    _, feedback = agent.each(used_first, searches)
    _, outcome = agent.each(lambda api, search: api.outcome(search, buildSuccess=True), searches)
    facts = workload.new_facts(100)
    write_floor = embedding_times(embedder, facts)
    _, writing = agent.each(lambda api, fact: api.write(fact), facts)
    pairs = zip(workload.new_facts(SEARCHES), workload.queries(400, SEARCHES), strict=True)
    _, mixed = agent.each(write_then_search, pairs)
    admin.api.configure(retrieval={"valueAware": {"enabled": True}})
    _, value_aware = agent.each(lambda api, query: api.search(query), workload.queries(800, SEARCHES))
    _, burst = agent.each(lambda api, fact: api.write(fact), workload.new_facts(BURST))
    return {
        "floor: one query embedding": median(floor),
        "search": median(searching),
        "search, in floors": median(searching) / median(floor),
        "search p95": p95(searching),
        "search after each write": median(mixed[1::2]),
        "search after each write, p95": p95(mixed[1::2]),
        "search, value-aware": median(value_aware),
        "one fact's embedding": median(write_floor),
        "write one fact": median(writing),
        "write one fact, between searches": median(mixed[::2]),
        f"write one fact, {BURST} in a row": median(burst),
        f"write one fact, {BURST} in a row, mean": fmean(burst),
        f"write one fact, {BURST} in a row, p95": p95(burst),
        "feedback": median(feedback),
        "outcome": median(outcome),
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


def measure_mem0(python, folder, workload, size):
    def run(store, **lists):
        (folder / "workload.json").write_text(json.dumps(lists))
        return mem0_peer.measure(python, "speed", folder / "workload.json", store)

    store = folder / f"mem0-{size}"
    if not store.exists():
        run(folder / "mem0-filling", fill=workload.memories(size))
        (folder / "mem0-filling").rename(store)
    with copied(store) as copy:
        result = run(copy, searches=workload.queries(30, 60), adds=workload.new_facts(100))
    return {
        "process start to first search": result["start_up_s"] * 1000,
        "search": median(result["search_ms"]),
        "search p95": p95(result["search_ms"]),
        "write one fact": median(result["add_ms"]),
        "peak memory, MiB": result["peak_mib"],
    }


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
        with copied(filled(options.stores, workload, size)) as copy:
            results["meritmem", size] = measure(copy, workload)
        if options.mem0 and size <= 10_000:
            results["mem0", size] = measure_mem0(options.mem0, options.stores.resolve(), workload, size)
    print_table(results)
    if options.plot:
        plot(results, options.plot)
