"""The dashboard's server: loopback only, and nothing without the token."""

import asyncio
import secrets
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from pathlib import Path

import msgspec
from aiohttp import web

from loopwarden.dashboard.library import Library
from loopwarden.dashboard.page import document, policy
from loopwarden.files import replace_file, text_in
from loopwarden.live.journal.entries import Dismissed, Undismissed
from loopwarden.live.rpc import WardenError, add_to
from loopwarden.units import DAY

_YEAR = 365 * DAY
_TOKEN_BYTES = 24


class _CaseOfRun(msgspec.Struct):
    run: str
    case: int


def token_in(folder: Path) -> str:
    """The token is kept in the folder, so that bookmarks and open pages outlive a restart."""
    file = folder / "dashboard-token"
    token = secrets.token_urlsafe(_TOKEN_BYTES)
    with suppress(OSError):
        if len(kept := text_in(file).strip()) >= len(token):
            return kept
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        replace_file(file, token.encode())
    return token


def serve(listener: socket.socket, token: str, library: Library) -> None:
    async def index(request: web.Request) -> web.Response:
        return web.Response(body=document(), content_type="text/html", charset="utf-8")

    async def now(request: web.Request) -> web.Response:
        return _json(library.now())

    async def history(request: web.Request) -> web.Response:
        return _json(await asyncio.to_thread(library.history))

    async def run(request: web.Request) -> web.Response:
        return _json(await asyncio.to_thread(library.page, request.match_info["key"]))

    async def call(request: web.Request) -> web.Response:
        return _json(await asyncio.to_thread(library.call, request.match_info["key"], request.match_info["ref"]))

    async def note(entry: type[Dismissed | Undismissed], request: web.Request) -> web.Response:
        try:
            asked = msgspec.json.decode(await request.read(), type=_CaseOfRun)
            await asyncio.to_thread(add_to, asked.run, [entry(asked.case)])
        except WardenError as error:
            return web.Response(status=HTTPStatus.SERVICE_UNAVAILABLE, text=str(error))
        except ValueError as error:
            return web.Response(status=HTTPStatus.BAD_REQUEST, text=str(error))
        await asyncio.to_thread(library.live.poll)
        return _json(b"{}")

    app = web.Application(middlewares=[_guard(listener.getsockname()[1], token)])
    app.router.add_get("/", index)
    app.router.add_get("/api/now", now)
    app.router.add_get("/api/history", history)
    app.router.add_get("/api/runs/{key}", run)
    app.router.add_get("/api/runs/{key}/calls/{ref}", call)
    app.router.add_post("/api/dismiss", partial(note, Dismissed))
    app.router.add_post("/api/undismiss", partial(note, Undismissed))
    web.run_app(app, sock=listener, print=None, access_log=None, shutdown_timeout=1)


def _guard(port: int, token: str) -> Callable[..., Awaitable[web.StreamResponse]]:
    hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}
    cookie = f"loopwarden-{port}"  # cookies are shared between a host's ports
    headers = {
        "Content-Security-Policy": f"{policy(served=True)}; frame-ancestors 'none'",
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "same-origin",
        "Cross-Origin-Resource-Policy": "same-origin",
        "Cache-Control": "no-store",
    }

    def forbidden(text: str) -> web.Response:
        return web.Response(status=HTTPStatus.FORBIDDEN, text=text, headers=headers)

    @web.middleware
    async def guard(request: web.Request, handler: Callable[..., Awaitable[web.StreamResponse]]) -> web.StreamResponse:
        host = request.headers.get("Host")
        own_origin = f"http://{host}"
        if host not in hosts or request.headers.get("Origin", own_origin) != own_origin:
            return forbidden("This dashboard answers only its own page.")
        given = request.query.get("token") or request.cookies.get(cookie, "")
        if not secrets.compare_digest(given.encode("utf-8", "replace"), token.encode()):
            return forbidden("Open the address that `loopwarden dashboard` printed.")
        response = await handler(request)
        response.headers.update(headers)
        if "token" in request.query:
            response.set_cookie(cookie, token, max_age=_YEAR, httponly=True, samesite="Strict")
        return response

    return guard


def _json(body: bytes) -> web.Response:
    return web.Response(body=body, content_type="application/json")
