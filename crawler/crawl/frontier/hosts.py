"""What the frontier needs to know of a host in order to ask it at the right pace."""

from dataclasses import dataclass
from typing import Protocol


@dataclass(slots=True)
class HostState:
    """Where we stand with one host."""

    crawl_delay: float = 0.0
    not_before: float = 0.0
    #: The end of a pause that the host has asked for.
    paused_until: float = 0.0
    failures: int = 0
    #: Why it was given up.
    given_up: str | None = None


class Pacing(Protocol):
    """The politeness middleware, which sees each request and each answer."""

    def state_of(self, host: str) -> HostState: ...

    def delay(self, host: str) -> float: ...
