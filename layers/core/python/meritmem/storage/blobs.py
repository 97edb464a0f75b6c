"""Where snapshots are kept. They hold no text, and can be rebuilt from the tables."""

from typing import Protocol


class Blobs(Protocol):
    def get(self, folder: str, name: str) -> bytes | None: ...

    def put(self, folder: str, name: str, data: bytes) -> None:
        """A reader gets the old data or the new, never a part."""

    def delete_folder(self, folder: str) -> None: ...
