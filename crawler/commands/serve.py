"""``sitemill serve``"""

import argparse
import os
from importlib.util import find_spec
from typing import Any, ClassVar

from scrapy.exceptions import UsageError

from crawler.commands.base import Command, add_profile
from crawler.core.errors import missing_extra

BIND, PORT = "127.0.0.1", 8470
# Two workers are through with as many in a few seconds.
QUEUE = 64


class Serve(Command):
    default_settings: ClassVar[dict[str, Any]] = {}
    fetches = True

    def syntax(self) -> str:
        return "[--port N] [--bind ADDRESS] [--queue N] [--profile FILE]... | --mcp [OUT]..."

    def short_desc(self) -> str:
        return "Extract pages over HTTP, or give an assistant your corpus with --mcp"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add = parser.add_argument
        add("--mcp", action="store_true", help="speak MCP on standard input and output, in place of HTTP")
        add("--port", type=int, default=PORT, metavar="N", help=f"0 takes any free one (default: {PORT})")
        add("--bind", default=BIND, metavar="ADDRESS", help="any but loopback needs a token")
        add("--token", help="what callers must send (default: SITEMILL_TOKEN in the environment)")
        add("--queue", type=int, default=QUEUE, metavar="N", help=f"most requests in progress (default: {QUEUE})")
        add("-a", dest="arguments", action="append", default=[], help=argparse.SUPPRESS)
        add_profile(add, "arguments", "offer this profile too; the first is the default")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from crawler.tools.service.server import Service, serve

        assert self.settings is not None
        if args and not opts.mcp:
            raise UsageError(f"serve takes only options, and not {args[0]!r}; a folder needs --mcp", print_help=False)
        if opts.mcp and (opts.port, opts.bind, opts.token) != (PORT, BIND, None):
            raise UsageError("--mcp opens no port, so it takes no --port, --bind or --token", print_help=False)
        if wrong := [argument for argument in opts.arguments if not argument.startswith("profile=")]:
            raise UsageError(f"-a takes only profile=FILE, and not {wrong[0]!r}", print_help=False)
        if not 0 <= opts.port <= 65535:
            raise UsageError(f"--port must be from 0 to 65535, not {opts.port}", print_help=False)
        if opts.queue < 1:
            raise UsageError(f"--queue must be 1 or more, not {opts.queue}", print_help=False)
        token = (opts.token or os.environ.get("SITEMILL_TOKEN", "")).strip()
        profiles = [argument.removeprefix("profile=") for argument in opts.arguments]
        if opts.mcp:
            if not find_spec("mcp"):
                raise missing_extra("serve --mcp", "mcp")
            from crawler.tools.service.assistant import serve_assistant

            folders = {(out := self.folder([name])).resolve(): out for name in args}
            serve_assistant(list(folders.values()), profiles, opts.queue, self.settings)
            return
        service = Service(opts.bind.strip("[]"), opts.port, opts.queue, token, profiles)
        serve(service, self.settings, lambda url: print(f"Serving on {url}", flush=True))
