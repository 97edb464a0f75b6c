"""One seeded sequence of calls on two instances, with faults, checked against the reference model after each call."""

import random
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from unittest.mock import patch

from meritmem.contract.ci_events import CUSTOM_DETAIL_TYPE, CUSTOM_SOURCE
from meritmem.search.embedder import EmbedderUnavailableError
from meritmem.service.jobs import run_due_jobs, run_job
from meritmem.service.upkeep import schedule_upkeep
from meritmem.storage.clock import Clock
from meritmem.storage.layout import JOBS, WORKSPACES
from meritmem.storage.session import Session, scan
from meritmem.storage.table import ConditionFailedError, StoreUnavailableError
from meritmem.transport.build_events import BuildEvents
from tests.proofs.doors import BY_NAME, RaisingObserver, all_pages
from tests.proofs.model.choosing import WORKSPACE, Chooser
from tests.proofs.model.explaining import Explainer
from tests.proofs.model.observing import audit_ledger, observe, rows_of
from tests.proofs.model.world import ADMIN, World
from tests.support.api import Answer
from tests.support.faults import Crash, Tripwire
from tests.support.install import Install, WordEmbedder

STEPS = (*BY_NAME, "ci_event", "wait")
_SKEW = timedelta(minutes=5)
_LONGER_THAN_A_LEASE = timedelta(minutes=12)
_DONE = Answer(200, {}, "{}")
_OBSERVER = RaisingObserver()


class SimulatedClock(Clock):
    def __init__(self, shared, skew=timedelta()):
        super().__init__()
        self._shared, self.skew = shared, skew

    def now(self):
        self._shared.time += timedelta(microseconds=100)
        return self._shared.time + self.skew


class KeepsExpiredRows:
    """As DynamoDB may, for days. Its transactions are small, so that a modest call needs several."""

    def __init__(self, table, transaction_limit):
        self._table, self.transaction_limit = table, min(transaction_limit, table.transaction_limit)

    def __getattr__(self, name):
        return getattr(self._table, name)

    def purge(self, _now):
        self._table.purge(0)


class Simulation:
    def __init__(self, table, blobs, seed, steps=STEPS):
        self.counts, self.log = Counter(), []
        self.time = datetime(2030, 1, 25, tzinfo=UTC)
        self._random, self._seed, self._blobs = random.Random(seed), seed, blobs
        self._table = KeepsExpiredRows(table, self._random.choice([40, 100, 1000])) if seed % 4 else table
        self._embedder, self._tokens, self._worlds = WordEmbedder(), {}, [World(exists=False)]
        self._witness = self._start(SimulatedClock(self))
        self._tokens[ADMIN] = self._witness.admin.key
        self._instances = [self._start(SimulatedClock(self, skew)) for skew in (-_SKEW, _SKEW)]
        self._chooser = Chooser(self._random, self._witness.clock, self._tokens, steps)

    def run(self, calls):
        random.seed(self._seed)  # The product picks its shards and pauses with this generator.
        try:
            with (
                patch("meritmem.service.compaction.COMPACTION_STEP", 4),
                patch("meritmem.storage.retry._FIRST_PAUSE", 0),
            ):
                while self.counts["calls"] < calls:
                    self._step(self._chooser.next_call(self._worlds[0]))
                self._check_the_end()
        except BaseException as error:
            error.add_note("\n".join((f"Seed {self._seed}, after:", *self.log[-12:])))
            raise
        return self.counts

    def _step(self, call):
        if call.name == "wait":
            return self._wait(call)
        here, there = self._random.sample(self._instances, 2)
        troubles = {None: 40, self._fail: 25, self._race: 25, self._race_with_jobs: 5, self._commit_late: 5}
        (trouble,) = self._random.choices([*troubles], troubles.values())
        self._embedder.is_down = self._random.random() < 0.03
        answers = trouble(call, here, there) if trouble else [self._send(here, call)]
        self._embedder.is_down = False
        is_in_doubt = any(answer is None for _, answer in answers)
        if is_in_doubt or len(answers) > 1:
            audit_ledger(self._table, self._admin(self._witness))
        if is_in_doubt or self._random.random() < 0.05:
            self._run_jobs()
        self._compare(answers)
        return self._step(call) if answers[0][1] is None and self._random.random() < 0.6 else None

    # Faults. Each gives the calls made, with None for an answer that the caller never got.

    def _fail(self, call, here, _there):
        self._arm_a_failure(here)
        return [self._send(here, call)]

    def _arm_a_failure(self, instance):
        is_crash, is_after = (self._random.random() < 0.5 for _ in range(2))

        def fail(store_call):
            self._note(f"{'crash' if is_crash else 'error'} {'after' if is_after else 'before'} a storage call")
            if is_after:
                with suppress(ConditionFailedError):
                    store_call()
            raise Crash if is_crash else StoreUnavailableError("Injected.")

        self._arm(instance, fail)

    def _race(self, call, here, there):
        """The other instance makes a whole call between two of this one's storage calls."""
        rival, answers = self._rival_of(call), []
        self._arm_an_interruption(here, "overtaken by a call", lambda: answers.append(self._send(there, rival)))
        if call.name.startswith(("list_", "export_")):  # Pages are not of one instant, and do not claim to be.
            here.tripwire.disarm()
        return [self._send(here, call), *answers]

    def _race_with_jobs(self, call, here, there):
        """The call comes in the middle of the other instance's jobs, or they in the middle of it."""
        answers = []
        schedule_upkeep(there.app)
        # A job may credit what a report still owes, and the report's reply then rightly leaves that out.
        if call.name != "report_outcome" and self._random.random() < 0.5:
            self._arm_an_interruption(here, "overtaken by jobs", lambda: self._run_due_jobs(there))
        else:
            self._arm_an_interruption(there, "job overtaken", lambda: answers.append(self._send(here, call)))
            self._run_due_jobs(there)
        return answers or [self._send(here, call)]

    def _arm_an_interruption(self, instance, name, interrupt):
        def overtake(store_call):
            self._note(name)
            interrupt()
            return store_call()

        self._arm(instance, overtake)

    def _arm(self, instance, action):
        writes_only = self._random.random() < 0.5
        instance.tripwire.arm(action, int(self._random.expovariate(1 if writes_only else 0.25)), writes_only)

    def _commit_late(self, call, here, there):
        """A write times out, and reaches the store after the other instance's next call."""
        in_flight = []

        def time_out(store_call):
            in_flight.append(store_call)
            raise StoreUnavailableError("Injected.")

        here.tripwire.arm(time_out, 0, writes_only=True)
        answers = [self._send(here, call)]
        for store_call in in_flight:
            self._note("commit after its timeout")
            answers.append(self._send(there, self._rival_of(call)))
            with suppress(ConditionFailedError):
                store_call()
        return answers

    def _rival_of(self, call):
        rival = call if self._random.random() < 0.3 else self._chooser.next_call(self._worlds[0])
        return call if rival.name == "wait" else rival

    # Time, and the work that it brings

    def _wait(self, call):
        self.log.append(str(call))
        self.counts["wait"] += 1
        self.time += timedelta(hours=25)
        schedule_upkeep(self._witness.app)
        self._run_jobs()
        self.time += timedelta(days=call.fields["days"], hours=-25)
        if self._random.random() < 0.3 and (workspace := Session(self._table).get(WORKSPACES / WORKSPACE)):
            self._note("snapshots lost")
            self._blobs.delete_folder(workspace.incarnation)
        self._compare([(call, _DONE)])

    def _run_jobs(self):
        """On either instance, with one more fault, and with the stream's events repeated in another order."""
        events = [job for _, job in scan(self._table, JOBS) if job.due_at < self.time + _LONGER_THAN_A_LEASE]
        faults = [True] if self._random.random() < 0.4 else []
        while any(job.due_at < self.time + _LONGER_THAN_A_LEASE for _, job in scan(self._table, JOBS, page=1)):
            instance = self._random.choice(self._instances)
            if faults and faults.pop():
                self._arm_a_failure(instance)
            self._run_due_jobs(instance)
        for job in self._random.sample(events, len(events)):
            self.counts["fault: job event repeated"] += 1
            assert run_job(self._random.choice(self._instances).app, job) is None

    def _run_due_jobs(self, instance):
        self.time += _LONGER_THAN_A_LEASE
        for ran in self._surviving(instance, lambda: list(run_due_jobs(instance.app))) or ():
            self.counts["jobs"] += 1
            if ran.error and not isinstance(ran.error, StoreUnavailableError | EmbedderUnavailableError):
                raise ran.error

    # Calling

    def _start(self, clock):
        tripwire, parts = Tripwire(), {"embedder": self._embedder, "clock": clock, "observer": _OBSERVER}
        instance = Install(tripwire.around(self._table), tripwire.around(self._blobs), self._tokens.get(ADMIN), **parts)
        if clock.skew > timedelta():  # One of the two writes as the local server does, and the other as Lambda.
            instance.app.embeds_after_replying = True
            instance.app.warm_up()
        instance.tripwire = tripwire
        return instance

    def _admin(self, instance):
        return replace(instance.admin, workspace=WORKSPACE)

    def _surviving(self, instance, work):
        try:
            return work()
        except Crash:
            vars(instance).update(vars(self._start(SimulatedClock(self, instance.clock.skew))))
        except StoreUnavailableError:
            pass
        finally:
            instance.tripwire.disarm()
        return None

    def _send(self, instance, call):
        api = replace(self._admin(instance), key=self._tokens[call.key_id])
        call = call._replace(at=instance.clock.now())
        send = partial(_put_on_the_bus, instance) if call.name == "ci_event" else partial(_over_http, api)
        answer = self._surviving(instance, lambda: send(call))
        self.counts.update(("calls", call.name))
        self.log.append(
            f"{call} at {instance.clock.skew.total_seconds():+}s: {answer and (answer.status, answer.text[:300])}"
        )
        if answer is None or answer.status == 503:
            return call, None
        if call.name == "create_key" and answer.status == 200:
            self._tokens[answer.body["id"]] = answer.body["key"]
        return call, answer

    def _note(self, fault):
        self.counts[f"fault: {fault}"] += 1
        self.log.append(fault)

    # Checking

    def _compare(self, answers):
        self._worlds = Explainer(observe(self._admin(self._witness))).explain(self._worlds, answers)

    def _check_the_end(self):
        self._run_jobs()
        self._compare([])
        world, admin = self._worlds[0], self._admin(self._witness)
        audit_ledger(self._table, admin)
        stored = b"".join(row.body for row in rows_of(self._table, WORKSPACE)).decode()
        assert not [text for text in world.texts_that_must_be_gone if text in stored], "forgotten text is still stored"
        assert world.exists or not stored, "an erased workspace left rows"
        if world.exists:
            assert all(observe(self._admin(instance)) == world.view() for instance in self._instances)
            self._check_cold_equals_warm(world)

    def _check_cold_equals_warm(self, world):
        admin, instances = self._admin(self._witness), [*self._instances, self._start(SimulatedClock(self))]
        admin.configure(retrieval={"valueAware": {"enabled": False}})
        for memory in list(world.memories.values())[-3:]:
            searches = [self._admin(it).search(memory.text, userId=memory.user) for it in instances]
            first, *others = [[(hit["id"], hit["score"], hit["utility"]) for hit in it["entries"]] for it in searches]
            assert others == [first] * len(others), "a cold instance and a warm one disagree"


def _over_http(api, call):
    return all_pages(api, call.name, call.fields)


def _put_on_the_bus(instance, call):
    detail = dict(call.fields)
    event = {"source": CUSTOM_SOURCE, "detail-type": CUSTOM_DETAIL_TYPE, "time": detail.pop("time"), "detail": detail}
    BuildEvents(instance.app, _OBSERVER, lambda _: None)(event)
    return _DONE
