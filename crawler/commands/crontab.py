"""``sitemill crontab FILE [JOB…]``"""

import argparse
import sys
from pathlib import Path

from scrapy.exceptions import UsageError

from crawler.commands.base import Command
from crawler.core.errors import SitemillError
from crawler.tools.scrapyd.cron import cron_line
from crawler.tools.scrapyd.schedule import read_jobs


class Crontab(Command):
    def syntax(self) -> str:
        return "FILE [JOB…]"

    def short_desc(self) -> str:
        return "Print the crontab lines that submit a schedule's jobs"

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from crawler.tools.scrapyd.submission import prepare

        if not args:
            raise UsageError("name a schedule file", print_help=False)
        path = Path(args[0]).expanduser().absolute()
        if not (jobs := [job for job in read_jobs(path, args[1:]) if job.when]):
            raise SitemillError(f'{path} has no job with a time: give one, such as when = "30 2 * * *"')
        # A fault should show now, and not in the night.
        prepare(jobs)
        script = Path(sys.executable).with_name("sitemill")
        program = [str(script)] if script.is_file() else [sys.executable, "-P", "-m", "crawler"]
        lines = [cron_line(job.when or "", [*program, "submit", str(path), job.name]) for job in jobs]
        if variables := sorted({server.password_env for job in jobs for server in job.servers if server.user}):
            print(f"# cron does not have your shell's environment: set {', '.join(variables)} above these lines.")
        print(*lines, sep="\n")
