"""The local server: the Lambda handlers behind uvicorn, on loopback, over a data folder."""

import socket
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import uvicorn

from meritmem.bootstrap import local_app
from meritmem.contract.local import ADMIN_KEY_FILE, URL_FILE
from meritmem.search.embedder import DEFAULT_MODEL
from meritmem.service.app import App
from meritmem.service.first_start import set_up
from meritmem.service.keys import new_token
from meritmem.transport.asgi import LocalGateway
from meritmem.transport.http import HttpApi
from meritmem.transport.observe import Observer
from meritmem.transport.scheduling import Scheduler
from meritmem.transport.worker import Worker

DATABASE_FILE = "meritmem.db"


def open_data_folder(data: Path) -> App:
    """Sets the folder up if it is new. Deleting `admin.key` and starting again replaces the admin key."""
    app = local_app(data)
    key_file = data / ADMIN_KEY_FILE
    if not key_file.exists():
        # Linked into place whole, so that of two first starts one wins and neither reads half a key.
        with tempfile.NamedTemporaryFile("w", dir=data) as draft, suppress(FileExistsError):
            draft.write(new_token())
            draft.flush()
            key_file.hardlink_to(draft.name)
    set_up(app, key_file.read_text().strip())
    return app


@contextmanager
def announced(data: Path, url: str) -> Iterator[None]:
    """Tells the CLI and the client where this folder's server is, for as long as it runs."""
    url_file = data / URL_FILE
    url_file.touch(mode=0o600)
    url_file.write_text(url)
    try:
        yield
    finally:
        with suppress(FileNotFoundError):
            if url_file.read_text() == url:  # Else a later server on the same folder has taken it over.
                url_file.unlink()


def back_up(data: Path, folder: Path) -> None:
    """Copies the database as of one moment. Snapshots are left out, since the tables rebuild them."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:  # A copy cut short never has the store's name.
        draft = Path(scratch, DATABASE_FILE)
        draft.touch(mode=0o600)
        with closing(sqlite3.connect(data / DATABASE_FILE)) as store, closing(sqlite3.connect(draft)) as copy:
            store.backup(copy)
        draft.rename(folder / DATABASE_FILE)


def serve(app: App, port: int, on_ready: Callable[[str], None], log_level: str = "WARNING") -> None:
    """Blocks until interrupted. Port 0 takes a free one; `on_ready` is given the URL."""
    with socket.create_server(("127.0.0.1", port), backlog=1024) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        app.warm_up()
        observer = Observer(log_level)
        has_remote_models = app.extractor is not None or app.embedder.name != DEFAULT_MODEL
        config = uvicorn.Config(
            LocalGateway(Scheduler(HttpApi(app, observer), has_remote_models=has_remote_models)),
            interface="asgi3",
            lifespan="off",
            ws="none",
            access_log=False,
            log_level="warning",
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=75,
        )
        Worker(app, observer).start()
        on_ready(f"http://127.0.0.1:{listener.getsockname()[1]}")
        uvicorn.Server(config).run([listener])
