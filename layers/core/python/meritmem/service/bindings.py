"""Which CI projects may report into which workspaces."""

import secrets
from collections.abc import Iterator
from itertools import batched
from typing import Any

from meritmem.contract.base import Deleted, Page, PageRequest
from meritmem.contract.ci import BindingRequest, BindingView, CreateBinding, NewBinding
from meritmem.contract.errors import ApiError, not_found
from meritmem.domain.builds import Binding, Build, CiSource
from meritmem.service.call import Call
from meritmem.service.paging import take_page
from meritmem.storage.ci_layout import BINDINGS, binding_links, project_name
from meritmem.storage.records import Link
from meritmem.storage.session import Session, scan
from meritmem.storage.table import Table


def create_binding(call: Call, request: CreateBinding) -> NewBinding:
    binding = Binding(
        id=call.app.clock.new_id("bind_"),
        workspace_id=call.workspace.id,
        incarnation=call.workspace.incarnation,
        source=request.source,
        project=request.project,
        signal=request.signal or ("deploy" if request.source == "codedeploy" else "build"),
        final=request.final,
        created_at=call.now,
        webhook_secret=secrets.token_hex(32) if request.source == "github" else None,
    )
    name = project_name(binding.source, binding.project) + binding.workspace_id

    def stage(session: Session) -> None:
        call.depend_on_workspace(session)
        if taken := session.get(BINDINGS / name):
            message = f"This workspace has bound that project as {taken.id}. To change a binding, delete it first."
            raise ApiError(409, "BINDING_EXISTS", message, {"id": taken.id})
        session.put(BINDINGS / name, binding)
        session.put(binding_links(binding.workspace_id) / binding.id, Link(target=name))

    call.transact(stage)
    return NewBinding(**_fields(binding), webhook_secret=binding.webhook_secret)


def list_bindings(call: Call, request: PageRequest) -> Page[BindingView]:
    def read(after: str | None) -> Iterator[tuple[str, BindingView]]:
        for links in batched(scan(call.app.table, binding_links(call.workspace.id), after=after), 100):
            for binding in call.session.get_all([BINDINGS / link.target for _, link in links]):
                yield binding.id, BindingView(**_fields(binding))

    items, cursor = take_page(request, read)
    return Page[BindingView](items=items, next_cursor=cursor)


def delete_binding(call: Call, request: BindingRequest) -> Deleted:
    if not _remove(call, request.id):
        raise not_found("binding")
    return Deleted()


def erase_bindings(call: Call) -> None:
    """Safe to repeat. They lie in the directory, so erasing the workspace's partitions does not take them."""
    for binding_id, _ in scan(call.app.table, binding_links(call.workspace.id)):
        _remove(call, binding_id)


def named_binding(table: Table, workspace_id: str, binding_id: str) -> Binding | None:
    session = Session(table)
    link = session.get(binding_links(workspace_id) / binding_id)
    return session.get(BINDINGS / link.target) if link else None


def bindings_of(table: Table, source: CiSource, projects: tuple[str, ...]) -> list[Binding]:
    """One for each workspace that has bound any of a build's names: its narrowest."""
    names = [project_name(source, project) for project in reversed(projects)]
    return list({it.workspace_id: it for name in names for _, it in scan(table, BINDINGS / name)}.values())


def binds(binding: Binding, build: Build) -> bool:
    names = (project_name(binding.source, project) for project in build.projects)
    return project_name(binding.source, binding.project) in names


def _remove(call: Call, binding_id: str) -> bool:
    def stage(session: Session) -> bool:
        place = binding_links(call.workspace.id) / binding_id
        if link := session.get(place):
            session.delete(place)
            session.delete(BINDINGS / link.target)
        return link is not None

    return call.transact(stage)


def _fields(binding: Binding) -> dict[str, Any]:
    shown = binding.model_dump(include={"id", "source", "project", "signal", "final", "created_at"})
    if binding.source == "github":
        shown["webhook_path"] = f"/v1/workspaces/{binding.workspace_id}/ci-bindings/{binding.id}/github"
    return shown
