"""Sends calls and follows pages, blocking or not."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from typing import Any, ParamSpec, Self

import httpx

from pgrecall_client._call import Call, R
from pgrecall_client._types import Model
from pgrecall_client.errors import PgrecallError

P = ParamSpec("P")


class Connection:
    def __init__(
        self, url: str, *, key: str, timeout: float = 60, retries: int = 2, transport: httpx.BaseTransport | None = None
    ) -> None:
        """`timeout` is in seconds, for each try. A `transport` sets certificates, a proxy or the pool's size."""
        self._http = httpx.Client(**_settings(url, key), timeout=timeout, transport=transport)
        self._retries = retries

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def pages(self, method: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> Iterator[R]:
        """Each reply of a method that takes a cursor, as in `client.pages(client.whats_new, scope="*")`."""
        yield (page := method(*args, **kwargs))
        while cursor := _next_cursor(page):
            kwargs["cursor"] = cursor
            yield (page := method(*args, **kwargs))

    def export(self, scope: str) -> Iterator[bytes]:
        """Everything in these scopes, in pieces of a file that `pgrecall import` loads. It is not tried again."""
        call = Call("export", {"scope": scope}, reads=True, retries=0)
        try:
            with self._http.stream("POST", call.path, content=call.body) as response:
                if not response.is_success:
                    response.read()
                    call.reply(response, Model)
                yield from response.iter_bytes()
        except httpx.RequestError as error:
            call.pause_after(error)

    def _send(self, operation: str, arguments: Mapping[str, Any], reply: type[R], *, reads: bool = False) -> R:
        call = Call(operation, arguments, reads=reads, retries=self._retries)
        while True:
            try:
                return call.reply(self._http.post(call.path, content=call.body), reply)
            except (httpx.RequestError, PgrecallError) as error:
                time.sleep(call.pause_after(error))


class AsyncConnection:
    def __init__(
        self,
        url: str,
        *,
        key: str,
        timeout: float = 60,
        retries: int = 2,
        transport: httpx.AsyncBaseTransport | None = None,
    ) -> None:
        """`timeout` is in seconds, for each try. A `transport` sets certificates, a proxy or the pool's size."""
        self._http = httpx.AsyncClient(**_settings(url, key), timeout=timeout, transport=transport)
        self._retries = retries

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self._http.aclose()

    async def pages(self, method: Callable[P, Awaitable[R]], /, *args: P.args, **kwargs: P.kwargs) -> AsyncIterator[R]:
        """Each reply of a method that takes a cursor, as in `client.pages(client.whats_new, scope="*")`."""
        yield (page := await method(*args, **kwargs))
        while cursor := _next_cursor(page):
            kwargs["cursor"] = cursor
            yield (page := await method(*args, **kwargs))

    async def export(self, scope: str) -> AsyncIterator[bytes]:
        """Everything in these scopes, in pieces of a file that `pgrecall import` loads. It is not tried again."""
        call = Call("export", {"scope": scope}, reads=True, retries=0)
        try:
            async with self._http.stream("POST", call.path, content=call.body) as response:
                if not response.is_success:
                    await response.aread()
                    call.reply(response, Model)
                async for piece in response.aiter_bytes():
                    yield piece
        except httpx.RequestError as error:
            call.pause_after(error)

    async def _send(self, operation: str, arguments: Mapping[str, Any], reply: type[R], *, reads: bool = False) -> R:
        call = Call(operation, arguments, reads=reads, retries=self._retries)
        while True:
            try:
                return call.reply(await self._http.post(call.path, content=call.body), reply)
            except (httpx.RequestError, PgrecallError) as error:
                await asyncio.sleep(call.pause_after(error))


def _settings(url: str, key: str) -> dict[str, Any]:
    if not url.lower().startswith(("http://", "https://")):
        raise ValueError("url must begin with http:// or https://, as in http://127.0.0.1:8000.")
    key = (key or "").strip()
    # httpx would quote a malformed header, key and all, in its error.
    if not (key and key.isascii() and key.isprintable()):
        raise ValueError("key is empty or malformed. `pgrecall agent add NAME` prints one.")
    return {"base_url": url, "headers": {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}}


def _next_cursor(page: Model) -> str | None:
    """The feed of changes always has a cursor, and says with `has_more` whether to follow it now."""
    return getattr(page, "next_cursor", None) if getattr(page, "has_more", True) else None
