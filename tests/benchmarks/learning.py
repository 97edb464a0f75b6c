"""How often the first result is wrong, with meritmem's learning and with three published rules."""

import argparse
import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from operator import sub
from pathlib import Path
from statistics import fmean, stdev

from tests.benchmarks.learning_rankers import (
    PEER_WEIGHTS,
    PEERS,
    Candidates,
    Direct,
    Nearest,
    NoLearning,
    RuleAlone,
    fresh_meritmem,
)
from tests.benchmarks.learning_worlds import Conditions, World, dialogues, facts, reworded, tools

AFTER_SWAP = 2000
PLAIN = "last 1,000 runs"
APART = "each pair of twins swaps at its own time"
REWORDED = "twins are worded differently"
WORLDS = {"MetaTool": (tools, 5000), "LoCoMo facts": (facts, 5000), "LoCoMo dialogues": (dialogues, 3500)}
HARDSHIPS = {
    "outcomes are noise": Conditions(noisy_outcomes=True),
    "no usage reports": Conditions(usage_rate=0),
    "one reporter in five inverts": Conditions(inverting_reporters=1),
}


@dataclass
class Row:
    """For each seed, whether each run's first result was wrong, by ranking. A peer's key is its name and weight."""

    plays: dict
    span: slice

    def rates(self, ranking):
        return [fmean(wrong[self.span]) for wrong in self.plays[ranking]]

    def best(self, peer):
        return min(((peer, weight) for weight in PEER_WEIGHTS), key=lambda it: fmean(self.rates(it)))


def play_peers(world, found, conditions, runs):
    plays = {"no learning": world.play(NoLearning(found), conditions, runs)}
    for name, peer in PEERS.items():
        for weight in PEER_WEIGHTS:
            plays[name, weight] = world.play(peer(found, weight), conditions, runs)
    return plays


def play_all(world, found, conditions, runs, *, api):
    plays = play_peers(world, found, conditions, runs)
    with fresh_meritmem(world, switch=True) if api else nullcontext(Direct(found, switch=True)) as product:
        return plays | {"meritmem": world.play(product, conditions, runs)}


def play_each_relevance(world, found, runs, *, api):
    """The plain world, with each source of relevance."""
    plain, nearest = play_all(world, found, Conditions(), runs, api=api), Nearest(found)
    peers = play_peers(world, nearest, Conditions(), runs)
    alone = world.play(RuleAlone(nearest, switch=True), Conditions(), runs)
    return {
        "meritmem's search, for all": plain,
        "the embedder alone, for all": peers | {"meritmem": alone},
        "the embedder alone, for all but meritmem": peers | {"meritmem": plain["meritmem"]},
    }


def play_seed(data_folder, name, through_api, plain_only, seed):
    source, runs = WORLDS[name]
    world = World(source(data_folder), seed, runs + AFTER_SWAP)
    found = Candidates(world)
    lacks = [world.lacks_answer(run, [int(it.memory_id) for it in found.hits[run]]) for run in range(runs)]
    if plain_only:
        return play_each_relevance(world, found, runs, api=through_api != "none"), lacks
    # The plain world goes on past its last run, into the swap.
    cases = {PLAIN: play_all(world, found, Conditions(swap_at=runs), None, api=through_api != "none")}
    for case, conditions in (HARDSHIPS | {APART: Conditions(swap_at=runs, swaps_apart=True)}).items():
        cases[case] = play_all(world, found, conditions, runs, api=through_api == "all")
    unlike = World(source(data_folder), seed, runs, reworded)
    cases[REWORDED] = play_all(unlike, Candidates(unlike), Conditions(), None, api=through_api == "all")
    return cases, lacks


def measure(data_folder, name, seeds, through_api, plain_only):
    runs, plays, lacking = WORLDS[name][1], defaultdict(lambda: defaultdict(list)), []
    with ProcessPoolExecutor() as pool:
        for cases, lacks in pool.map(partial(play_seed, data_folder, name, through_api, plain_only), seeds):
            lacking += lacks
            for case, rankings in cases.items():
                for ranking, wrong in rankings.items():
                    plays[case][ranking].append(wrong)
    print(f"{name}: the right memory is not among the text's best 50 in {fmean(lacking):.1%} of runs", file=sys.stderr)
    last = slice(runs - 1000, runs)
    if plain_only:
        return {case: Row(rankings, last) for case, rankings in plays.items()}
    return {
        PLAIN: Row(plays[PLAIN], last),
        "first 500 runs": Row(plays[PLAIN], slice(500)),
        "runs 1,001 to 2,000 after twins swap": Row(plays[PLAIN], slice(runs + 1000, None)),
        **{case: Row(plays[case], last) for case in (*HARDSHIPS, APART, REWORDED)},
    }


def ratio_of(ours, theirs):
    """Of the mean rates, with two standard errors over the seeds."""
    ratio = fmean(ours) / fmean(theirs)
    gaps = [a - ratio * b for a, b in zip(ours, theirs, strict=True)]
    error = stdev(gaps) / len(gaps) ** 0.5 / fmean(theirs) if len(gaps) > 1 else 0
    return f"{ratio:.3f} ± {2 * error:.3f}"


def print_rows(world, rows):
    for case, row in rows.items():
        peers = [row.rates(row.best(peer)) for peer in PEERS]
        ours, unlearned = row.rates("meritmem"), row.rates("no learning")
        others = " | ".join(f"{fmean(rates):.3f}" for rates in (unlearned, *peers))
        spread = stdev(ours) if len(ours) > 1 else 0
        figures = f"{others} | **{fmean(ours):.3f}** ± {spread:.3f} | {ratio_of(ours, min(peers, key=fmean))}"
        print(f"| {world} | {case} | {figures} | {max(map(sub, ours, unlearned, strict=True)):+.3f} |", flush=True)


def plot(plain_rows, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(4.2 * len(plain_rows), 3.8), layout="constrained")
    panels = figure.subplots(1, len(plain_rows), sharey=True, squeeze=False)[0]
    for panel, (world, row) in zip(panels, plain_rows.items(), strict=True):
        lines = {"no learning": ("no learning", "#888888"), "meritmem": ("meritmem", "#0b57d0")}
        for peer, colour in zip(PEERS, ("#d55e00", "#009e73", "#cc79a7"), strict=True):
            lines[peer] = row.best(peer), colour
        for label, (ranking, colour) in lines.items():
            each_run = [fmean(seeds) for seeds in zip(*row.plays[ranking], strict=True)]
            ends = range(400, len(each_run) + 1, 100)
            rates = [fmean(each_run[end - 400 : end]) for end in ends]
            panel.plot(ends, rates, label=label, color=colour, linewidth=2.4 if label == "meritmem" else 1.2)
        panel.axvline(row.span.stop, color="black", linestyle=":", linewidth=1)
        panel.text(row.span.stop, 0.03, " twins swap")
        panel.set(title=world, xlabel="runs", xlim=(0, len(each_run)), ylim=(0, 0.75))
        panel.grid(alpha=0.25)
    panels[0].set_ylabel("wrong first, over the last 400 runs")
    panels[0].legend(loc="lower left", frameon=False, ncols=2, fontsize="small")
    figure.savefig(path, dpi=110)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_folder", type=Path, help="see datasets.py")
    parser.add_argument("--seeds", type=int, nargs="+", default=list(range(101, 111)))
    parser.add_argument("--worlds", nargs="+", choices=WORLDS, default=list(WORLDS))
    parser.add_argument("--through-api", choices=["all", "plain", "none"], default="all", help="the rest run directly")
    parser.add_argument("--plain-only", action="store_true", help="only the first case, with each source of relevance")
    parser.add_argument("--plot", type=Path, help="where to save the learning curves; needs matplotlib")
    options = parser.parse_args()
    print(
        f"| world | case | no learning | {' | '.join(PEERS)} | meritmem | to best peer | worst seed |\n|{' --- |' * 9}"
    )
    plain = {}
    for world_name in options.worlds:
        measured = measure(options.data_folder, world_name, options.seeds, options.through_api, options.plain_only)
        print_rows(world_name, measured)
        plain[world_name] = next(iter(measured.values()))
    if options.plot:
        plot(plain, options.plot)
