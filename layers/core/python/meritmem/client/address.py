"""Which server to call, and with which key: from arguments, else the environment, else the local data folder."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

import httpx

from meritmem.contract.local import ADMIN_KEY_FILE, DEFAULT_DATA, DEFAULT_PORT, URL_FILE


class ConfigurationError(ValueError):
    """The URL or the key is missing or unusable. Nothing was sent."""


@dataclass(frozen=True)
class Address:
    url: str
    key: str = field(repr=False)
    key_folder: Path | None = None
    """The data folder whose admin key this is, when no key was given."""

    @property
    def is_loopback(self) -> bool:
        return _is_loopback(httpx.URL(self.url))


def find_address(url: str | None = None, key: str | None = None, data: Path | None = None) -> Address:
    """A data folder's admin key goes only to the server that is running on that folder."""
    url = url or os.environ.get("MERITMEM_URL")
    key = key or os.environ.get("MERITMEM_KEY")
    folder = Path(data or os.environ.get("MERITMEM_DATA") or DEFAULT_DATA).expanduser()
    if key:
        return Address(_checked_url(url or _read(folder / URL_FILE) or f"http://127.0.0.1:{DEFAULT_PORT}"), _token(key))
    local_url, local_key = _read(folder / URL_FILE), _read(folder / ADMIN_KEY_FILE)
    if url and _checked_url(url).replace("//localhost:", "//127.0.0.1:", 1) != local_url:
        raise ConfigurationError(f"No key for {_checked_url(url)}. Set MERITMEM_KEY, or pass one.")
    if not local_url or not local_key:
        raise ConfigurationError(
            f"No server is running on {folder}. Start one with `meritmem serve`, set MERITMEM_DATA to the folder "
            "of one that is running, or set MERITMEM_URL and MERITMEM_KEY."
        )
    return Address(_checked_url(local_url), _token(local_key), folder)


def _read(path: Path) -> str | None:
    try:
        return path.read_text().strip()
    except FileNotFoundError, NotADirectoryError:
        return None


def _checked_url(text: str) -> str:
    try:
        url = httpx.URL(text.strip())
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or url.userinfo or url.query or url.fragment:
        raise ConfigurationError(f"The URL must look like https://example.com or http://127.0.0.1:{DEFAULT_PORT}.")
    if url.scheme == "http" and not _is_loopback(url):
        raise ConfigurationError(f"Use https for {url.host}: over http, the key would travel unencrypted.")
    return str(url).rstrip("/")


def _is_loopback(url: httpx.URL) -> bool:
    return url.host in ("127.0.0.1", "::1", "localhost") or url.host.endswith(".localhost")


def _token(key: str) -> str:
    if not re.fullmatch(r"[!-~]+", key.strip()):
        raise ConfigurationError("The key holds a space or a character that no key has. Copy it again.")
    return key.strip()
