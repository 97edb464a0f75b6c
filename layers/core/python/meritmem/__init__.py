"""Memory for AI agents that refuses junk and learns from what really happened."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from meritmem.client import ApiError, AsyncClient, AsyncRun, Client, ConfigurationError, Run, UnreachableError

__version__ = "0.5.0"
__all__ = ["ApiError", "AsyncClient", "AsyncRun", "Client", "ConfigurationError", "Run", "UnreachableError"]


def __getattr__(name: str) -> object:
    """The client loads at first use, since every Lambda function and `--help` import this package too."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    import meritmem.client

    return getattr(meritmem.client, name)
