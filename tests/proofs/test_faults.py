"""A short run of the fault model, and proof that it notices a broken store."""

import subprocess
import sys
from collections import Counter
from dataclasses import replace

import pytest

from tests.proofs.model.simulation import STEPS
from tests.proofs.model.stores import on_dynamodb, on_sqlite

SEAM_FAULTS = (
    *(f"{kind} {when} a storage call" for kind in ("crash", "error") for when in ("before", "after")),
    "commit after its timeout",
    "overtaken by a call",
    "overtaken by jobs",
    "job overtaken",
    "job event repeated",
    "snapshots lost",
)


def test_every_operation_under_every_fault_on_sqlite():
    counts = sum((on_sqlite(seed, calls=60) for seed in range(30)), Counter())
    assert [name for name in STEPS if not counts[name]] == []
    assert [name for name in SEAM_FAULTS if not counts[f"fault: {name}"]] == []


def test_on_dynamodb_with_its_own_faults_too():
    counts = on_dynamodb(seed=1, calls=60)
    assert [name for name in ("conflict", "throttling", "unprocessed keys") if not counts[f"fault: {name}"]] == []


def test_the_long_runs_command(pytestconfig):
    command = [sys.executable, "-m", "tests.proofs.model", "--sqlite", "60"]
    assert "sqlite: 0 of 1 sequences failed" in subprocess.check_output(command, cwd=pytestconfig.rootpath, text=True)


class Sabotaged:
    def __init__(self, table, rewritten):
        self._table, self._rewritten = table, rewritten

    def __getattr__(self, name):
        return getattr(self._table, name)

    def transact(self, writes, **options):
        self._table.transact([it for it in map(self._rewritten, writes) if it], **options)


def without_the_receipts_condition(write):
    return replace(write, expected=None) if write.key.table == "receipts" else write


def without_the_conditions_of_the_log(write):
    return replace(write, expected=None) if write.key.sort.startswith("head#") else write


def without_the_ledger_entry(write):
    return None if write.key.table == "ledger" else write


def without_changing_evidence(write):
    return None if write.key.sort.startswith("evidence#") and write.expected else write


@pytest.mark.parametrize(
    ("sabotage", "steps", "complaint"),
    [
        (without_the_receipts_condition, ("retrieve", "report_outcome"), "a receipt was credited twice"),
        (
            without_the_conditions_of_the_log,
            ("writeback", "rate_memory", "get_stats"),
            "left the ledger|cannot explain",
        ),
        (without_the_ledger_entry, ("retrieve", "report_outcome"), "a receipt was credited in part"),
        (without_changing_evidence, ("writeback", "forget_memory"), "forgotten text is still stored"),
    ],
)
def test_the_model_notices(sabotage, steps, complaint):
    def run_until_it_does():
        for seed in range(100):
            on_sqlite(seed, 40, steps, lambda table: Sabotaged(table, sabotage))

    with pytest.raises(AssertionError, match=complaint):
        run_until_it_does()
