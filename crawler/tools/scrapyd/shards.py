"""Shares a job's sites out among its servers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import blake2b

from crawler.core.errors import SitemillError, within
from crawler.crawl.frontier.seeds import Seed, read_seeds
from crawler.tools.scrapyd.schedule import Job
from crawler.tools.scrapyd.servers import Server


@dataclass(frozen=True, slots=True)
class Shard:
    """The part of a job that one server runs."""

    job: Job
    server: Server
    seeds: tuple[Seed, ...]

    def __str__(self) -> str:
        return f"{self.job.name} on {self.server.name}"

    @property
    def out(self) -> str:
        """The output folder, below the server's root. Two servers may share a disk, so it names the server too."""
        return f"{self.job.name}@{self.server.name}"

    @property
    def sites(self) -> int:
        return len({seed.address.host for seed in self.seeds})


def server_for(site: str, names: Iterable[str]) -> str:
    """Choose by rendezvous hashing: a new server takes its share from the others, and no other site moves.

    What users have stored depends on this hash, so it must never change.
    """
    return max(names, key=lambda name: blake2b(f"{name}\n{site}".encode(), digest_size=8).digest())


def shards_of(job: Job) -> list[Shard]:
    """Give a shard for each server that has any of the job's sites."""
    with within(f"job {job.name}"):
        seeds = read_seeds(job.seeds, job.folder)
        if secret := next((seed for seed in seeds if seed.credentials), None):
            raise SitemillError(f"the seed {secret.address.url} has credentials, which scrapyd would log and show")
    shares: dict[str, list[Seed]] = {server.name: [] for server in job.servers}
    subdomains = str(job.arguments.get("scope")).strip().lower() == "domain"
    for seed, site in zip(seeds, _sites(seeds, subdomains=subdomains), strict=True):
        shares[server_for(site, shares)].append(seed)
    return [Shard(job, server, tuple(shares[server.name])) for server in job.servers if shares[server.name]]


def _sites(seeds: Sequence[Seed], *, subdomains: bool) -> list[str]:
    """Where a crawl takes in subdomains, a seed must go along with the highest seed above it."""
    hosts = [seed.address.host for seed in seeds]
    if not subdomains:
        return hosts
    known = set(hosts)

    def highest(host: str) -> str:
        labels = host.split(".")
        return next(above for i in reversed(range(len(labels))) if (above := ".".join(labels[i:])) in known)

    return [highest(host) for host in hosts]
