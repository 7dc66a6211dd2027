"""An executor on a Dask cluster."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from tetrace.errors import TetraceError, missing_extra, quote

_CONNECT_SECONDS = 5


@contextmanager
def dask_executor(address: str) -> Iterator[Executor]:
    """The executor of the scheduler at `address`. Dask plays a lost worker's games again."""
    try:
        from distributed import Client
    except ImportError:
        raise missing_extra("--scheduler", "dask") from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise TetraceError(f"no Dask scheduler answers at {quote(address)}: {error}") from None
    with client:
        yield client.get_executor(pure=False)
