"""Every operation, declared once. CDK routes, the local server, OpenAPI, MCP, the client and the CLI read this."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from meritmem.contract import (
    ci,
    feedback,
    forgetting,
    keys,
    learning,
    memories,
    previews,
    procedures,
    runs,
    searching,
    transfer,
    workspaces,
    writing,
)
from meritmem.contract.base import Body, Deleted, InstallRequest, Page, PageRequest, Request, SnakeReply
from meritmem.domain.access import Permission

PATH_FIELD = re.compile(r"\{(\w+)(\+?)\}")
"""`{name}` is one segment of a path, and `{name+}` may hold slashes."""


@dataclass(frozen=True)
class Operation[In: Body, Out: SnakeReply]:
    route: str
    use_case: str
    """`module.function` under `meritmem.service`, imported at first use so that a Lambda loads only its own."""
    summary: str
    request: type[In]
    reply: type[Out]
    function: str
    """The Lambda function that serves it: a folder of `functions/`."""
    needs: tuple[Permission, ...] = ()
    open_to_reviewers: bool = False
    """`memory.review` does in place of `needs`."""
    keys: Literal["any", "install", "none"] = "any"
    metered: bool = False
    mcp_tool: str | None = None

    @property
    def name(self) -> str:
        return self.use_case.partition(".")[2]

    @cached_property
    def is_search(self) -> bool:
        """Its use case stops short of the query's vector, and returns the rest of the work."""
        return issubclass(self.request, searching.Retrieve | searching.AgentContext)

    @property
    def method(self) -> str:
        return self.route.partition(" ")[0]

    @property
    def path(self) -> str:
        return self.route.partition(" ")[2]

    @property
    def path_fields(self) -> list[str]:
        return [name for name, _ in PATH_FIELD.findall(self.path)]

    @property
    def has_body(self) -> bool:
        return self.method in ("POST", "PATCH")


_C = "/api/v2/containers/{container_tag}"
_W = "/v1/workspaces/{workspaceId}"
_READ: tuple[Permission, ...] = ("memory.read",)
_WRITE: tuple[Permission, ...] = ("memory.write",)
_FEEDBACK: tuple[Permission, ...] = ("feedback",)
_REVIEW: tuple[Permission, ...] = ("memory.review",)
_ADMIN: tuple[Permission, ...] = ("admin",)

# fmt: off
WRITEBACK = Operation(
    f"POST {_C}/agent/writeback", "writeback.writeback", "Write back what a turn learned",
    writing.Writeback, writing.WriteResult, "writeback", ("agent.writeback", *_WRITE),
    metered=True, mcp_tool="writeback")
RETAIN = Operation(
    f"POST {_C}/retain", "writeback.retain", "Write one memory",
    writing.Retain, writing.WriteResult, "writeback", _WRITE, metered=True)
RETRIEVE = Operation(
    "POST /v1/retrieve", "retrieve.retrieve", "Search, and get a receipt",
    searching.Retrieve, searching.Retrieved, "retrieve", ("memory.recall",),
    metered=True, mcp_tool="search_memory")
RECALL = Operation(
    f"POST {_C}/recall", "retrieve.recall", "Search, in snake_case",
    searching.Recall, searching.Recalled, "retrieve", ("memory.recall",), metered=True)
AGENT_CONTEXT = Operation(
    f"POST {_C}/agent/context", "retrieve.agent_context", "Get context for a prompt, with or without a query",
    searching.AgentContext, searching.Recalled, "retrieve", ("agent.context",), metered=True)
PREVIEW_SEARCH = Operation(
    f"POST {_W}/search-previews", "retrieve.preview_search", "Show what a search would deliver, with no receipt",
    previews.PreviewSearch, previews.Preview, "retrieve", _REVIEW)
REPORT_OUTCOME = Operation(
    "POST /v1/outcomes", "outcomes.report_outcome", "Report how a run went, and credit its receipt once",
    feedback.Outcome, feedback.OutcomeResult, "outcomes", _FEEDBACK, mcp_tool="report_outcome")
REPORT_USAGE = Operation(
    "POST /v1/retrieval-feedback", "usage.report_usage", "Report which results were used",
    feedback.Usage, feedback.UsageResult, "retrieval_feedback", _FEEDBACK,
    mcp_tool="record_retrieval_feedback")

HEALTH = Operation(
    "GET /healthz", "health.health", "Check that the service is up",
    InstallRequest, workspaces.Health, "meta", keys="none")
WHOAMI = Operation(
    "GET /v1/me", "keys.whoami", "Show the calling key",
    InstallRequest, keys.KeyView, "keys")
CREATE_WORKSPACE = Operation(
    "POST /v1/workspaces", "workspaces.create_workspace", "Make a workspace",
    workspaces.CreateWorkspace, workspaces.WorkspaceView, "workspaces", keys="install")
LIST_WORKSPACES = Operation(
    "GET /v1/workspaces", "workspaces.list_workspaces", "List the key's workspaces",
    workspaces.ListWorkspaces, Page[workspaces.WorkspaceView], "workspaces")
ERASE_WORKSPACE = Operation(
    f"DELETE {_W}", "erase.erase_workspace", "Erase a workspace and everything in it",
    Request, forgetting.Erasure, "forgetting", _ADMIN)
GET_SETTINGS = Operation(
    f"GET {_W}/settings", "settings.get_settings", "Show the settings",
    Request, workspaces.SettingsView, "workspaces", _ADMIN)
UPDATE_SETTINGS = Operation(
    f"PATCH {_W}/settings", "settings.update_settings", "Change settings",
    workspaces.SettingsPatch, workspaces.SettingsView, "workspaces", _ADMIN)
GET_STATS = Operation(
    f"GET {_W}/stats", "stats.get_stats", "Show counts, quota use and success over time",
    workspaces.GetStats, workspaces.Stats, "runs", _READ, open_to_reviewers=True)

CREATE_KEY = Operation(
    f"POST {_W}/keys", "keys.create_key", "Make a key",
    keys.CreateKey, keys.NewKey, "keys", _ADMIN)
LIST_KEYS = Operation(
    f"GET {_W}/keys", "keys.list_keys", "List keys",
    PageRequest, Page[keys.KeyView], "keys", _ADMIN)
REVOKE_KEY = Operation(
    f"DELETE {_W}/keys/{{id}}", "keys.revoke_key", "Revoke a key",
    keys.KeyRequest, Deleted, "keys", _ADMIN)

LIST_MEMORIES = Operation(
    f"GET {_W}/memories", "memories.list_memories", "List memories, newest first",
    memories.ListMemories, Page[memories.MemoryView], "memories", _READ, open_to_reviewers=True)
GET_MEMORY = Operation(
    f"GET {_W}/memories/{{id}}", "memories.get_memory", "Show a memory and its trust in parts",
    memories.GetMemory, memories.MemoryDetail, "memories", _READ, open_to_reviewers=True)
EDIT_MEMORY = Operation(
    f"PATCH {_W}/memories/{{id}}", "edit.edit_memory", "Edit a memory",
    memories.EditMemory, memories.MemoryDetail, "memories", _WRITE, open_to_reviewers=True)
FORGET_MEMORY = Operation(
    f"DELETE {_W}/memories/{{id}}", "forget.forget_memory", "Forget a memory or a procedure",
    memories.MemoryRequest, Deleted, "forgetting", _WRITE, open_to_reviewers=True, mcp_tool="forget_memory")
FORGET_USER = Operation(
    f"DELETE {_W}/users/{{userId+}}", "forget_user.forget_user", "Forget everything about a user",
    forgetting.ForgetUser, forgetting.Erasure, "forgetting", _REVIEW)
LIST_HISTORY = Operation(
    f"GET {_W}/memories/{{id}}/history", "history.list_history", "Show a memory's history, oldest first",
    memories.ListHistory, Page[memories.HistoryEvent], "memories", _READ, open_to_reviewers=True)
LIST_EVIDENCE = Operation(
    f"GET {_W}/evidence", "history.list_evidence", "Show the writes made under a trail id",
    memories.ListEvidence, Page[memories.EvidenceView], "memories", _READ, open_to_reviewers=True)
RATE_MEMORY = Operation(
    f"POST {_W}/memories/{{id}}/rating", "rating.rate_memory", "Rate a memory good or bad",
    memories.RateMemory, memories.Rated, "memories", _FEEDBACK)
LIST_REVIEW_QUEUE = Operation(
    f"GET {_W}/review", "review.list_review_queue", "List what waits for review, flagged ones first",
    PageRequest, Page[memories.ReviewItem], "review", _REVIEW)
REVIEW_MEMORY = Operation(
    f"POST {_W}/memories/{{id}}/review", "review.review_memory", "Approve or reject a memory or a procedure",
    memories.ReviewMemory, memories.MemoryDetail, "review", _REVIEW)

LIST_RUNS = Operation(
    f"GET {_W}/runs", "episodes.list_runs", "List runs, newest first",
    PageRequest, Page[runs.RunSummary], "runs", _READ, open_to_reviewers=True)
GET_RUN = Operation(
    f"GET {_W}/runs/{{runId+}}", "episodes.get_run", "Show a run's episode",
    runs.GetRun, runs.Episode, "runs", _READ, open_to_reviewers=True)
GET_RECEIPT = Operation(
    f"GET {_W}/receipts/{{id}}", "episodes.get_receipt", "Show what a search delivered",
    runs.GetReceipt, runs.ReceiptView, "runs", _READ, open_to_reviewers=True)
LINK_COMMIT = Operation(
    f"POST {_W}/runs/{{runId+}}/commits", "commits.link_commit", "Let CI results for a commit find this run",
    ci.LinkCommit, ci.CommitLink, "commits", _FEEDBACK, mcp_tool="link_commit")
REPORT_BUILD = Operation(
    f"POST {_W}/builds", "builds.report_build", "Report a build from any CI, by run id or by commit",
    ci.ReportBuild, ci.BuildReported, "commits", _FEEDBACK)

PROPOSE_PROCEDURE = Operation(
    f"POST {_W}/procedures", "procedures.propose_procedure", "Propose a procedure",
    procedures.ProposeProcedure, procedures.ProcedureView, "procedures", _WRITE, mcp_tool="propose_procedure")
LIST_PROCEDURES = Operation(
    f"GET {_W}/procedures", "procedures.list_procedures", "List procedures, newest first",
    procedures.ListProcedures, Page[procedures.ProcedureView], "procedures", _READ, open_to_reviewers=True)
GET_PROCEDURE = Operation(
    f"GET {_W}/procedures/{{id}}", "procedures.get_procedure", "Show a procedure",
    memories.GetMemory, procedures.ProcedureView, "procedures", _READ, open_to_reviewers=True)

CREATE_BINDING = Operation(
    f"POST {_W}/ci-bindings", "bindings.create_binding", "Let a CI project report into the workspace",
    ci.CreateBinding, ci.NewBinding, "ci_bindings", keys="install")
LIST_BINDINGS = Operation(
    f"GET {_W}/ci-bindings", "bindings.list_bindings", "List CI bindings",
    PageRequest, Page[ci.BindingView], "ci_bindings", _ADMIN)
DELETE_BINDING = Operation(
    f"DELETE {_W}/ci-bindings/{{id}}", "bindings.delete_binding", "Remove a CI binding",
    ci.BindingRequest, Deleted, "ci_bindings", _ADMIN)

IMPORT_MEMORIES = Operation(
    f"POST {_W}/import", "importing.import_memories", "Import memories as trusted, or a page of an export",
    transfer.Import, transfer.ImportResult, "transfer", _ADMIN)
EXPORT_WORKSPACE = Operation(
    f"GET {_W}/export", "exporting.export_workspace", "Export the workspace, a page at a time",
    transfer.Export, transfer.ExportPage, "transfer", _ADMIN)

EVALUATE = Operation(
    f"POST {_W}/evaluations", "evaluation.evaluate", "Compare ranking with value-aware selection off and on",
    learning.Evaluate, learning.Evaluation, "learning", _ADMIN)
GET_TRACK_RECORD = Operation(
    f"GET {_W}/memories/{{id}}/record", "track_records.get_track_record", "Show how a memory's runs went",
    memories.MemoryRequest, learning.MemoryRecord, "learning", _READ, open_to_reviewers=True)
LIST_IMPACT = Operation(
    f"GET {_W}/impact", "track_records.list_impact", "List the memories most likely to help and to harm",
    learning.ListImpact, learning.Impact, "learning", _READ, open_to_reviewers=True)
RETRACT_REPORTS = Operation(
    f"POST {_W}/retractions", "retraction.retract_reports", "Take one key's reports back out of what was learned",
    learning.Retract, learning.Retraction, "learning", _ADMIN)
# fmt: on

OPERATIONS: tuple[Operation[Body, SnakeReply], ...] = tuple(
    value for value in list(globals().values()) if isinstance(value, Operation)
)
