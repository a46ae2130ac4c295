"""A crawl's login: which requests carry its cookies, and whether it still holds."""

from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field
from time import time
from urllib.parse import urlsplit

from crawler.core.errors import SitemillError
from crawler.core.urls.actions import is_for_signing_in
from crawler.core.urls.keys import Address
from crawler.crawl.frontier.privacy import hostname
from crawler.crawl.login.cookie_file import read_cookies
from crawler.crawl.login.jar import Jar, domain_of
from crawler.crawl.login.signs import is_sign_in_form, offers_to_sign_out

# Where nothing shows whether a login holds, fewer pages than these may just need more rights.
_FEW = 3
# The targets of so many redirects are remembered for a site.
_TARGETS = 1000


@dataclass(frozen=True, slots=True)
class Answer:
    status: int
    html: str = ""
    target: Address | None = None

    @property
    def asks_to_sign_in(self) -> bool:
        if self.target:
            return is_for_signing_in(self.target.url)
        return self.status == 401 or is_sign_in_form(self.html)


@dataclass(slots=True)
class _Site:
    #: The last page that came through, if possible one that offers to sign out, and whether it does.
    witness: Address | None = None
    is_signed_in: bool = False
    good: int = 0
    #: The keys of the pages that asked to sign in, where the witness could not tell why.
    doubts: set[str] = field(default_factory=set)
    #: How many pages redirect to each, and which of those are forms. A form's own URL need not say what it is.
    targets: Counter[str] = field(default_factory=Counter)
    forms: set[str] = field(default_factory=set)


class Expired(SitemillError):
    pass


class Login:
    def __init__(self, file: str, hosts: Iterable[str]) -> None:
        """A browser's file has the cookies of all its sites. Only those of the seeds' domains are kept."""
        seeded = {domain_of(hostname(host)) for host in hosts}
        cookies = [cookie for cookie in read_cookies(file) if domain_of(cookie.domain) in seeded]
        self._file, self.jar = file, Jar(cookies)
        self._domains = {domain_of(cookie.domain) for cookie in cookies}
        self._sites = defaultdict[str, _Site](_Site)
        if not cookies:
            raise SitemillError(f"{file} has no cookie for {min(seeded)}: sign in there, and export the cookies again")
        if all(cookie.expires <= time() for cookie in cookies):
            raise self._expired(f"all its cookies for {min(self._domains)} have run out")

    def covers(self, url: str, site: str) -> bool:
        """Tell whether a request on behalf of a site has cookies. No site may use the login of another."""
        return domain_of(urlsplit(url).hostname or "") == domain_of(hostname(site)) in self._domains

    async def admits(
        self,
        link: Address,
        site: str,
        answer: Answer,
        ask: Callable[[Address], Awaitable[Answer | None]],
        *,
        is_seed: bool,
    ) -> bool:
        """Tell whether a page has come through, or raise ``Expired``.

        One that asks to sign in may only need more rights. So a page that came through before is asked for again.
        """
        state = self._sites[site]
        if is_for_signing_in(link.url):
            return True
        if not answer.asks_to_sign_in:
            self._note(state, link, answer)
            return True
        witness, was_signed_in = state.witness, state.is_signed_in
        again = await ask(witness) if witness and not is_seed else None
        is_signed_in = bool(again and offers_to_sign_out(again.html))
        is_signed_out = again and again.status == 200 and was_signed_in and not is_signed_in
        if is_seed or is_signed_out or (again and again.asks_to_sign_in):
            raise self._expired(f"{link.url} asks to sign in")
        if not is_signed_in:
            state.doubts.add(link.key)
            state.forms.add(link.key.partition("?")[0])
        return False

    def conclude(self, failure: str | None) -> str | None:
        """Say why the round has failed. Public pages come through with any cookies, so they prove little."""
        for site, state in self._sites.items():
            count = max(len(state.doubts), sum(state.targets[form] for form in state.forms))
            if count and count >= min(_FEW, state.good - 1):
                cause = f"{count:,} of the pages of {site} ask to sign in, and none shows that it holds"
                return f"{self._expired(cause)}, or leave those pages out with -a exclude"
        return failure and f"{failure}; the login in {self._file} may have expired"

    def _note(self, state: _Site, link: Address, answer: Answer) -> None:
        if answer.target:
            if (target := answer.target.key.partition("?")[0]) in state.targets or len(state.targets) < _TARGETS:
                state.targets[target] += 1
        elif answer.status == 200 and answer.html:
            state.good += 1
            if (is_signed_in := offers_to_sign_out(answer.html)) or not state.is_signed_in:
                state.witness, state.is_signed_in = link, is_signed_in

    def _expired(self, cause: str) -> Expired:
        return Expired(f"the login in {self._file} has expired: {cause}; sign in, and export the cookies again")
