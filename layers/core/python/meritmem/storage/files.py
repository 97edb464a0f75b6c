"""The blob interface on a folder."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from meritmem.storage.table import StoreUnavailableError

_LOCK_SECONDS = 20


class FileBlobs:
    def __init__(self, root: Path) -> None:
        root.mkdir(mode=0o700, exist_ok=True)
        self._root = root
        self._lock = FileLock(root / ".lock", timeout=_LOCK_SECONDS, mode=0o600)

    def get(self, folder: str, name: str) -> bytes | None:
        try:
            return (self._root / folder / name).read_bytes()
        except FileNotFoundError:
            return None

    def put(self, folder: str, name: str, data: bytes) -> None:
        with self._changing():
            (self._root / folder).mkdir(mode=0o700, exist_ok=True)
            # A process that was killed left its draft, which may hold what has since been forgotten.
            for abandoned in (self._root / folder).glob(f"{name}.*"):
                shutil.rmtree(abandoned)
            with tempfile.TemporaryDirectory(prefix=f"{name}.", dir=self._root / folder) as scratch:
                draft = Path(scratch, name)
                draft.touch(mode=0o600)
                draft.write_bytes(data)
                draft.replace(self._root / folder / name)

    def delete_folder(self, folder: str) -> None:
        with self._changing():
            if (self._root / folder).exists():
                shutil.rmtree(self._root / folder)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """One change at a time, across threads and processes: an erase can meet a job that is writing snapshots."""
        try:
            with self._lock:
                yield
        except OSError as error:
            raise StoreUnavailableError(f"Disk: {error.strerror or error}.") from error
