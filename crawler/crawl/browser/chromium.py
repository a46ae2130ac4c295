"""One Chromium process, whose every request is paused for us to answer, and which has no other way out."""

from __future__ import annotations

import asyncio
import os
import shutil
import socket
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from importlib.util import find_spec
from time import monotonic
from typing import TYPE_CHECKING, Any

from crawler.core.errors import SitemillError, missing_extra

if TYPE_CHECKING:
    from playwright.async_api import Browser, BrowserContext, CDPSession, Page

#: Given a ``Fetch.requestPaused`` event, gives the parameters of ``Fetch.fulfillRequest``, or ``None`` to refuse.
Answer = Callable[[dict[str, Any]], Awaitable[dict[str, Any] | None]]

# The shell takes half the CPU time of the whole browser.
_PROGRAMS = ("chromium-headless-shell", "chrome-headless-shell", "chromium", "chromium-browser", "google-chrome")
_START_SECONDS = 60
_ANSWER_SECONDS = 10
# A page's scripts may have half of this. The rest is for its DOM and its buffers, which no flag limits.
_MAX_MEGABYTES = 1024
_WEIGHING_INTERVAL = 0.5
_FLAGS = (
    # WebSockets, WebRTC, speculation rules and the browser's own lookups pass by the interception.
    "--proxy-server=http://127.0.0.1:{port}",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    f"--js-flags=--max-old-space-size={_MAX_MEGABYTES // 2}",
    # An image that is never asked for fires no error, on which a page would replace it.
    "--blink-settings=imagesEnabled=false",
    "--disable-remote-fonts",
)


def find_browser(named: str | None) -> str:
    """Give the path of the browser, or say what has to be installed."""
    if not (find_spec("playwright") and find_spec("psutil")):
        raise missing_extra("render", "render")
    if path := next(filter(None, map(shutil.which, [os.path.expanduser(named)] if named else _PROGRAMS)), None):  # noqa: PTH111
        return path
    if named:
        raise SitemillError(f"SITEMILL_BROWSER names {named}, which is not a program")
    raise SitemillError(
        "render needs Chromium: install it (on Debian, apt install chromium-headless-shell chromium-sandbox), "
        "or give its path in SITEMILL_BROWSER"
    )


@dataclass(slots=True, eq=False)
class Tab:
    """It has a context of its own, and so shares neither a process nor any storage with another."""

    chromium: Chromium
    context: BrowserContext
    page: Page
    frame_id: str
    site: str
    visits: int = 0

    async def close(self) -> None:
        with suppress(Exception):
            await asyncio.wait_for(self.context.close(), _ANSWER_SECONDS)


class Chromium:
    _browser: Browser
    _session: CDPSession

    def __init__(self) -> None:
        #: Who answers for each tab, by its main frame. Frames, popups and shared workers get nothing.
        self.answers: dict[str, Answer] = {}
        self._stack = AsyncExitStack()
        self._weighed = 0.0

    async def start(self, path: str) -> None:
        import psutil
        from playwright.async_api import async_playwright

        # Nothing else can listen on a port that we have bound.
        (dead_end := self._stack.enter_context(socket.socket())).bind(("127.0.0.1", 0))
        try:
            async with asyncio.timeout(_START_SECONDS):
                playwright = await self._stack.enter_async_context(async_playwright())
                self._browser = await playwright.chromium.launch(
                    executable_path=path,
                    args=[flag.format(port=dead_end.getsockname()[1]) for flag in _FLAGS],
                    chromium_sandbox=os.geteuid() != 0,
                    handle_sigint=False,
                )
                self._session = await self._browser.new_browser_cdp_session()
                self._session.on("Fetch.requestPaused", self._paused)
                await self._session.send("Fetch.enable")
                processes = (await self._session.send("SystemInfo.getProcessInfo"))["processInfo"]
                self._process = psutil.Process(next(one["id"] for one in processes if one["type"] == "browser"))
        except Exception as error:
            await self.close()
            cause = first_line(error)
            if "sandbox" in str(error).lower().replace("--no-sandbox", ""):
                cause = "its sandbox cannot be used (on Debian, apt install chromium-sandbox)"
            raise SitemillError(f"cannot start {path}: {cause}") from None

    @property
    def name(self) -> str:
        return f"chromium {self._browser.version}"

    async def open(self, site: str, user_agent: str, script: str) -> Tab:
        context = await self._browser.new_context(
            user_agent=user_agent, service_workers="block", accept_downloads=False, reduced_motion="reduce"
        )
        await context.add_init_script(script)
        page = await context.new_page()
        page.on("popup", _dismiss)
        session = await context.new_cdp_session(page)
        frame_id = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        await session.detach()
        return Tab(self, context, page, frame_id, site)

    async def _paused(self, event: dict[str, Any]) -> None:
        answer, paused = self.answers.get(event["frameId"]), {"requestId": event["requestId"]}
        reply = await answer(event) if answer else None
        # Its page may be gone by now. And Chromium refuses a reply with a header that it cannot read.
        if reply:
            with suppress(Exception):
                await self._session.send("Fetch.fulfillRequest", paused | reply)
                return
        with suppress(Exception):
            await self._session.send("Fetch.failRequest", paused | {"errorReason": "Aborted"})

    def kill_gluttons(self) -> None:
        """End each process of a page that has taken too much memory. Its tab then reports a crash."""
        import psutil

        if monotonic() - self._weighed < _WEIGHING_INTERVAL:
            return
        self._weighed = monotonic()
        with suppress(psutil.Error):
            for child in self._process.children(recursive=True):
                if child.memory_info().rss > _MAX_MEGABYTES << 20:
                    child.kill()

    async def is_well(self) -> bool:
        """One that does not answer is killed, since it would not close either."""
        with suppress(Exception):
            await asyncio.wait_for(self._session.send("Browser.getVersion"), _ANSWER_SECONDS)
            return True
        with suppress(Exception):
            self._process.kill()
        return False

    async def close(self) -> None:
        """Playwright's driver ends the browser when its own input ends, and so also when we are killed."""
        with suppress(Exception):
            await asyncio.wait_for(self._stack.aclose(), _ANSWER_SECONDS)


async def _dismiss(popup: Page) -> None:
    with suppress(Exception):
        await popup.close()


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__
