"""Making, listing and revoking keys."""

import secrets
import string
from collections.abc import Iterator
from itertools import batched

from meritmem.contract.base import Deleted, InstallRequest, Page, PageRequest
from meritmem.contract.errors import invalid, not_found
from meritmem.contract.keys import CreateKey, KeyRequest, KeyView, NewKey
from meritmem.domain.access import Key
from meritmem.service.app import App
from meritmem.service.call import SYSTEM_AGENT, Call, InstallCall
from meritmem.service.paging import take_page
from meritmem.storage.layout import KEYS, key_hash, key_links
from meritmem.storage.records import Link
from meritmem.storage.session import Session, scan

_ADMIN_KEY_ID = "key_admin"


def new_token() -> str:
    return "mm_" + "".join(secrets.choice(string.ascii_letters + string.digits) for _ in range(43))


def admin_key(app: App) -> Key:
    return Key(
        id=_ADMIN_KEY_ID,
        workspace_id=None,
        agent_id="admin",
        source_app="meritmem",
        permissions=("admin",),
        created_at=app.clock.now(),
    )


def install_admin_key(call: InstallCall, token: str) -> None:
    """Makes this the install's one admin key. Any earlier one stops working."""
    key = call.key

    def stage(session: Session) -> None:
        earlier = session.get(key_links(None) / key.id)
        if earlier is None or earlier.target != key_hash(token):
            if earlier:
                session.delete(KEYS / earlier.target)
            _put(session, key, token)

    call.transact(stage)


def create_key(call: Call, request: CreateKey) -> NewKey:
    if request.agent_id == SYSTEM_AGENT:
        raise invalid("agentId", "CI reports and consolidation go by this name; choose another")
    token = new_token()
    key = Key(
        id=call.app.clock.new_id("key_"),
        workspace_id=call.workspace.id,
        incarnation=call.workspace.incarnation,
        agent_id=request.agent_id,
        source_app=request.source_app,
        agent_scope=request.agent_scope,
        visibility=request.visibility_scope,
        permissions=tuple(dict.fromkeys(request.permissions)),
        created_at=call.now,
        expires_at=request.expires_at,
    )

    def stage(session: Session) -> None:
        call.depend_on_workspace(session)
        _put(session, key, token)

    call.transact(stage)
    return NewKey(**dict(_view(key)), key=token)


def list_keys(call: Call, request: PageRequest) -> Page[KeyView]:
    def read(after: str | None) -> Iterator[tuple[str, KeyView]]:
        for links in batched(scan(call.app.table, key_links(call.workspace.id), after=after), 100):
            for key in call.session.get_all([KEYS / link.target for _, link in links]):
                yield key.id, _view(key)

    items, cursor = take_page(request, read)
    return Page[KeyView](items=items, next_cursor=cursor)


def revoke_key(call: Call, request: KeyRequest) -> Deleted:
    def stage(session: Session) -> None:
        place = key_links(call.workspace.id) / request.id
        link = session.get(place)
        if link is None:
            raise not_found("key")
        session.delete(place)
        session.delete(KEYS / link.target)

    call.transact(stage)
    return Deleted()


def whoami(call: InstallCall, _request: InstallRequest) -> KeyView:
    return _view(call.key)


def _put(session: Session, key: Key, token: str) -> None:
    session.put(KEYS / key_hash(token), key)
    session.put(key_links(key.workspace_id) / key.id, Link(target=key_hash(token)))


def _view(key: Key) -> KeyView:
    return KeyView(**dict(key), visibility_scope=key.visibility)
