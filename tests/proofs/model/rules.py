"""What each operation must do to the reference model, written from the API's contract.

A rule has its operation's name. It yields after each part that must be atomic, so the states that an interrupted
call may leave are exactly the states at its yields. Ids and rankings are the product's to choose: a rule takes
them from what was seen after the call, and checks them.
"""

import json
from dataclasses import replace

from pydantic.alias_generators import to_snake

from tests.proofs.model.world import ADMIN, LIVE, Build, Entry, Key, Memory, Receipt, Run, World

_WEIGHTS = {"build_success": 0.3, "test_pass_rate": 0.3, "deploy_success": 0.2}
_WITHOUT_A_WORKSPACE = ("create_workspace", "list_workspaces", "health", "whoami", "wait", "ci_event")


class RefusedError(Exception):
    """The call must be answered with one of these statuses, and change nothing."""


class WrongReplyError(Exception):
    pass


def expect(found, wanted):
    if found != wanted:
        raise WrongReplyError(f"{found} where the model has {wanted}")


class Rules:
    def __init__(self, world, key_id, at, reply, seen):
        """`at` is by the clock of the instance that was called. `reply` is None unless the call was acknowledged."""
        self.world, self.key_id, self.at, self.reply, self.seen = world, key_id, at, reply, seen
        self.key = Key("admin", reviews=True) if key_id == ADMIN else world.keys.get(key_id)

    def steps(self, name, fields):
        if self.key is None:
            raise RefusedError(401) if self.world.exists else RefusedError(401, 404)
        if not self.world.exists and name not in _WITHOUT_A_WORKSPACE:
            raise RefusedError(404, 200) if name == "erase_workspace" else RefusedError(404)  # Two may race.
        return getattr(self, name)(**{to_snake(name): value for name, value in fields.items()}) or ()

    # Writing

    def writeback(self, observed_facts, request_id, run_id=None, user_id=None):
        world, request = self.world, (self.key.agent, request_id)
        day, placed = world.requests.get(request, (world.day, 0))
        if world.day - day >= 7:
            day, placed = world.day, 0
        self._replied("idempotency_status", "replayed" if placed else "request_id_recorded")
        ids = []
        for number, fact in list(enumerate(observed_facts))[placed:]:
            slot, lapses = fact.get("key"), "valid_until" in fact
            ids.append(self._place(Memory(fact["content"], self.key.agent, user_id, run_id, slot, lapses=lapses)))
            world.requests[request] = day, number + 1
            yield
        if self.reply and not placed:
            expect(len(self.reply["retained_memories"]), len([*filter(None, ids)]))
            expect(
                {id_ for id_ in ids if id_ in self.seen.get("memories", ())} - {*self.reply["committed_memory_ids"]},
                set(),
            )

    def retain(self, request_id, run_id=None, user_id=None, **fact):
        return self.writeback([fact], request_id, run_id, user_id)

    def propose_procedure(self, title, steps, run_id=None):
        procedure_id = self._place(Memory(title, self.key.agent, run=run_id, is_procedure=True))
        if procedure_id is None:
            raise RefusedError(422)
        if run_id and procedure_id not in dict(self.world.runs[run_id].votes):
            self._vote(run_id, {procedure_id: None})

    def import_memories(self, memories):
        for record in memories:
            memory = Memory(record["content"], "admin", record.get("userId"), state="active", shared=True)
            if not any(twin.state == "active" for twin in self._twins(memory).values()):
                self._add(memory)
            yield

    def edit_memory(self, id, content):
        memory = self._changeable(id)
        if memory.state in ("rejected", "superseded"):
            raise RefusedError(409)
        if content != memory.text:
            self.world.change(id, text=content, earlier_texts=(*memory.earlier_texts, memory.text))

    def review_memory(self, id, decision):
        memory = self._visible(id)
        if decision == "reject":
            return self.world.change(id, state="rejected", flagged=False)
        if memory.state in ("superseded", "expired"):
            raise RefusedError(409)
        copies = [id_ for id_, twin in self._twins(memory).items() if twin.state == "pending"]
        replaced = [id_ for id_, old in self._slot_mates(memory).items() if old.state == "active"]
        for id_ in copies + replaced:
            self.world.change(id_, state="superseded", successor=id)
        return self.world.change(id, state="active", shared=True, flagged=False, successor=None)

    def _place(self, memory):
        if memory.run:
            self._join(memory.run)
        twins = self._twins(memory)
        trusted = [id_ for id_, twin in twins.items() if twin.state == "active"]
        own = {twin.state: id_ for id_, twin in twins.items() if twin.agent == memory.agent}
        if "rejected" in own and not trusted:
            return None
        kept = next(iter(trusted), own.get("pending"))
        kept = kept or self._add(replace(memory, flagged=bool(memory.run) and self.world.runs[memory.run].failed))
        for id_, old in self._slot_mates(memory).items():
            if id_ != kept and (old.state, old.agent) == ("pending", memory.agent):
                self.world.change(id_, state="superseded", successor=kept)
        return kept

    def _add(self, memory):
        memory_id = self._new_id("memories", lambda shown: shown[:3] == (memory.text, memory.agent, memory.user))
        self.world.memories[memory_id] = memory
        return memory_id

    def _twins(self, memory):
        return {id_: it for id_, it in self.world.memories.items() if (it.text, it.user) == (memory.text, memory.user)}

    def _slot_mates(self, memory):
        slot = (memory.slot, memory.user)
        return {id_: it for id_, it in self.world.memories.items() if it.slot and (it.slot, it.user) == slot}

    # Forgetting

    def forget_memory(self, id):
        """Copies that were folded into it go with it."""
        if id in self.world.forgotten:
            raise RefusedError(404, 200)  # A repeat that finds the first still at work joins in.
        memory = self._changeable(id)
        self.world.forget(id)
        for id_, old in list(self.world.memories.items()):
            is_copy = old.successor == id and old.text in (memory.text, *memory.earlier_texts)
            if is_copy and (self.key.reviews or old.agent == self.key.agent):
                self.forget_memory(id_)

    def forget_user(self, user_id):
        for memory_id in [id_ for id_, memory in self.world.memories.items() if memory.user == user_id]:
            self.world.forget(memory_id)

    def erase_workspace(self):
        for memory_id in list(self.world.memories):
            self.world.forget(memory_id)
        vars(self.world).update(vars(World(exists=False, day=self.world.day, forgotten=self.world.forgotten)))

    # Searching

    def retrieve(self, query, run_id, limit, user_id=None):
        world, reply = self.world, self.reply or {}
        receipt_id = reply.get("receiptId") or reply.get("receipt_id")
        receipt_id = receipt_id or self._new_id("receipts", lambda shown: shown[:2] == (run_id, self.key.agent))
        if self.reply:
            self._check_hits(query, limit, user_id, hits := reply.get("entries", reply.get("results")))
            delivered = tuple(hit["id"] for hit in hits)
        else:
            delivered = self.seen.get("receipts", {}).get(receipt_id, (None, None, ()))[2]
        self._join(run_id)
        world.receipts[receipt_id] = Receipt(run_id, self.key.agent, delivered, world.day, self.at)

    recall = agent_context = retrieve

    def preview_search(self, query, limit, user_id=None):
        if self.reply:
            self._check_hits(query, limit, user_id, self.reply["entries"])

    def _check_hits(self, query, limit, user, hits):
        world = self.world
        findable = {
            id_ for id_, it in world.memories.items() if world.finds(self.key, it, user) and not it.is_procedure
        }
        expect({hit["id"] for hit in hits} - findable, set())
        if any(world.memories[id_].text == query for id_ in findable) and limit > 1:
            expect(query in [hit["content"] for hit in hits], True)

    # Reporting

    def report_outcome(self, run_id, receipt_id=None, credit_all_receipts=False, final=True, **signals):
        if receipt_id:
            self._receipt(receipt_id, run_id)
        whose = None if self.key.reviews else self.key.agent
        claims = [("receipt", receipt_id)] * bool(receipt_id) + [("agent", whose)] * credit_all_receipts
        self._join(run_id)
        credited = yield from self._report(run_id, signals, claims, final)
        self._replied("successScore", _score(self.world.runs[run_id]))
        if self.reply:
            listed, receipts = set(self.reply["creditedReceiptIds"]), self.world.receipts
            own = {id_ for id_ in credited if id_ == receipt_id or whose in (None, receipts[id_].agent)}
            expect((own - listed, listed - {*credited}), (set(), set()))

    def _report(self, run_id, signals, claims, final):
        world, before = self.world, self.world.runs[run_id]
        world.change_run(run_id, signals=tuple((dict(before.signals) | signals).items()))
        claims = tuple(dict.fromkeys((*before.held_claims, *claims)))
        if not final:
            world.change_run(run_id, held_by=self.key_id, held_claims=claims)
            return []
        world.change_run(run_id, score=_score(world.runs[run_id]), held_by=None, held_claims=())
        run = world.runs[run_id]
        self._vote(run_id, {})
        for memory_id, memory in world.memories.items():
            if memory.run == run_id and run.failed != before.failed:
                world.change(memory_id, flagged=run.failed)
        learning = world.learning
        yield
        credited = []
        for receipt_id in self._claimed(run_id, claims):
            receipt, run = world.receipts[receipt_id], world.runs[run_id]
            if learning and receipt.credited is None:
                world.receipts[receipt_id] = replace(receipt, credited=run.score)
                for memory_id in receipt.memories:
                    if self._count_once(run_id, memory_id, "credited"):
                        world.ledger.append(Entry(self.key_id, memory_id, "score", run.score))
                credited.append(receipt_id)
                yield
        return credited

    def _claimed(self, run_id, claims):
        return [name for kind, name in claims if kind == "receipt"] + [
            receipt_id
            for receipt_id, receipt in sorted(self.world.receipts.items())
            if receipt.run == run_id
            and self.world.is_current(receipt)
            and any(receipt.at <= it if kind == "before" else it in (None, receipt.agent) for kind, it in claims)
        ]

    def link_commit(self, run_id, sha):
        self._join(run_id)
        self.world.links.setdefault(sha, (run_id, self.at))
        yield
        yield from self._judge(sha, [build for build in self.world.builds.values() if build.commit == sha])

    def report_build(self, project, build_id, commit, started_at, deploy_success):
        build = self.world.builds.setdefault(build_id, Build(started_at, commit, deploy_success, self.key_id))
        yield from self._judge(commit, [build])

    def ci_event(self, time, status, **build):
        """Not an operation: it comes over the bus, and counts only if its project is bound."""
        for binding_id, project in self.world.bindings.items():
            if project == build["project"]:
                self.key_id = binding_id
                yield from self.report_build(**build, deploy_success=status == "succeeded")

    def _judge(self, commit, builds):
        """The latest build of the commit that was linked last decides, whatever the order of arrival."""
        if builds and commit in self.world.links:
            (run_id, linked_at), build = self.world.links[commit], max(builds)
            if (recency := (linked_at, build.started_at)) > self.world.runs[run_id].newest_build:
                self.world.change_run(run_id, newest_build=recency)
                self.key_id = build.reporter
                yield from self._report(run_id, {"deploy_success": build.passed}, [("before", linked_at)], final=True)

    def report_usage(self, run_id, used_entry_ids, ignored_entry_ids, applied_procedure_ids, receipt_id=None):
        known = {id_ for id_, memory in self.world.memories.items() if self.world.sees(self.key, memory)}
        applied = [id_ for id_ in applied_procedure_ids if id_ in known]
        if receipt_id:
            known = set(self._receipt(receipt_id, run_id).memories)
            if not known.issuperset(used_entry_ids):
                raise RefusedError(400)
        self._join(run_id)
        self._vote(run_id, dict.fromkeys(applied, "validation"))
        yield
        for figure, ids in (("used", used_entry_ids), ("ignored", ignored_entry_ids)):
            for memory_id in filter(known.__contains__, ids):
                self._count_once(run_id, memory_id, figure)
                yield

    def rate_memory(self, id, rating):
        self._visible(id)
        self.world.ledger.append(Entry(self.key_id, id, "used" if rating == "good" else "ignored"))

    def retract_reports(self, key_id):
        self.world.ledger[:] = [entry for entry in self.world.ledger if entry.key != key_id]

    def _vote(self, run_id, votes):
        run = self.world.runs[run_id]
        cast = dict(run.votes) | votes
        if run.score is not None:
            cast = dict.fromkeys(cast, "failure" if run.failed else "validation")
        for procedure_id, vote in cast.items():
            if vote != (earlier := dict(run.votes).get(procedure_id)):
                self.world.ledger += [Entry(self.key_id, procedure_id, *it) for it in ((vote, 1), (earlier, -1))]
        self.world.change_run(run_id, votes=tuple(cast.items()))

    def _count_once(self, run_id, memory_id, figure):
        is_new = (run_id, memory_id, figure) not in self.world.marks
        if is_new:
            self.world.marks.add((run_id, memory_id, figure))
            self.world.ledger.append(Entry(self.key_id, memory_id, figure))
        return is_new

    def _join(self, run_id):
        """An admin sees every run, so only agents are counted in."""
        self.world.change_run(run_id, agents=self.world.runs.get(run_id, Run()).agents | {self.key.agent} - {"admin"})

    def _receipt(self, receipt_id, run_id):
        receipt = self.world.receipts.get(receipt_id)
        if receipt is None or not self.world.is_current(receipt):
            raise RefusedError(404)
        if receipt.run != run_id:
            raise RefusedError(400)
        return receipt

    # Managing

    def create_workspace(self, workspace_id):
        if self.world.exists:
            raise RefusedError(409)
        self.world.exists = True

    def create_key(self, agent_id):
        self.world.keys[self._new_id("keys", agent_id.__eq__)] = Key(agent_id)

    def revoke_key(self, id):
        if self.world.keys.pop(id, None) is None:
            raise RefusedError(404)

    def create_binding(self, source, project, signal):
        if project in self.world.bindings.values():
            raise RefusedError(409)
        self.world.bindings[self._new_id("bindings", project.__eq__)] = project

    def delete_binding(self, id):
        if self.world.bindings.pop(id, None) is None:
            raise RefusedError(404)

    def update_settings(self, learning, retrieval):
        self.world.learning = learning["enabled"]

    def wait(self, days):
        """Not an operation: time passes, and the background jobs run."""
        world = self.world
        for run_id, run in world.runs.items():
            if run.held_by:
                self.key_id = run.held_by
                list(self._report(run_id, {}, (), final=True))
        for memory_id, memory in world.memories.items():
            if memory.lapses and memory.state in LIVE:
                world.change(memory_id, state="expired")
        world.day += days

    # Reading

    def get_memory(self, id):
        self._replied("lifecycleState", self._visible(id).state)

    def get_procedure(self, id):
        self._replied("title", self._visible(id).text)

    def list_history(self, id):
        self._visible(id)

    get_track_record = list_history

    def list_memories(self, limit, user_id=None):
        self._listed(
            lambda it: (
                not it.is_procedure
                and (self.key.reviews or it.state != "rejected")
                and (it.user in (None, user_id) or (self.key.reviews and user_id is None))
            )
        )

    def list_procedures(self, limit):
        self._listed(lambda it: it.is_procedure and (self.key.reviews or it.state != "rejected"))

    def list_review_queue(self, limit):
        """Other flags, which the model does not follow, also put a trusted memory in the queue."""
        if self.reply:
            queue = {item["id"]: item["lifecycleState"] for item in self.reply["items"]}
            pending = {id_ for id_, it in self.world.memories.items() if it.state == "pending"}
            expect({id_ for id_, state in queue.items() if state != "active"}, pending)

    def export_workspace(self, limit):
        if self.reply:
            expect([text for text in self.world.texts_that_must_be_gone if text in json.dumps(self.reply)], [])

    def get_stats(self):
        if self.reply and self.key.reviews:
            states = [memory.state for memory in self.world.memories.values() if not memory.is_procedure]
            self._replied("memories", {state: states.count(state) for state in self.reply["memories"]})
            self._replied("procedures", len(self.world.memories) - len(states))

    def list_runs(self, limit):
        if self.reply:
            expect({run["runId"] for run in self.reply["items"]}, set(filter(self._sees_run, self.world.runs)))

    def get_run(self, run_id):
        if not self._sees_run(run_id):
            raise RefusedError(404)
        self._replied("successScore", self.world.runs[run_id].score)

    def get_receipt(self, id):
        receipt = self.world.receipts.get(id)
        if not (receipt and self.world.is_current(receipt) and (self.key.reviews or receipt.agent == self.key.agent)):
            raise RefusedError(404)
        self._replied("creditedScore", receipt.credited)

    def whoami(self):
        self._replied("id", self.key_id)

    def _changes_nothing(self, **_):
        """The runner compares the whole workspace with the model after every call."""

    health = list_workspaces = get_settings = list_keys = list_evidence = evaluate = list_impact = _changes_nothing
    list_bindings = _changes_nothing

    def _sees_run(self, run_id):
        return run_id in self.world.runs and (self.key.reviews or self.key.agent in self.world.runs[run_id].agents)

    def _listed(self, is_wanted):
        if self.reply:
            wanted = [id_ for id_, it in self.world.memories.items() if self.world.sees(self.key, it) and is_wanted(it)]
            expect([item["id"] for item in self.reply["items"]], sorted(wanted, reverse=True))

    def _visible(self, memory_id):
        memory = self.world.memories.get(memory_id)
        if memory is None or not self.world.sees(self.key, memory):
            raise RefusedError(404)
        return memory

    def _changeable(self, memory_id):
        memory = self._visible(memory_id)
        if not self.key.reviews and (memory.shared or memory.agent != self.key.agent):
            raise RefusedError(403)
        return memory

    def _replied(self, name, wanted):
        if self.reply:
            expect(self.reply[name], wanted)

    def _new_id(self, part, matches):
        """A thing that the product did not store gets an id that nothing will match."""
        known = getattr(self.world, part)
        found = (id_ for id_, shown in self.seen.get(part, {}).items() if id_ not in known and matches(shown))
        # In the reply's order, since two instances with skewed clocks may have shared the work.
        reply = str(self.reply)
        return min(found, key=lambda id_: (id_ not in reply, reply.find(id_), id_), default=f"missing-{len(known)}")


def _score(run):
    return round(
        sum(_WEIGHTS[name] * value for name, value in run.signals) / sum(map(_WEIGHTS.get, dict(run.signals))), 6
    )
