"""Lets a wildcard certificate stand for a host with an international name, as browsers and curl do."""

from typing import Any

from OpenSSL import SSL
from service_identity.hazmat import DNSPattern
from service_identity.pyopenssl import extract_patterns
from twisted.internet._sslverify import _verifyCB
from twisted.web.client import BrowserLikePolicyForHTTPS


class WildcardPolicy(BrowserLikePolicyForHTTPS):
    """service_identity matches no wildcard against an ``xn--`` label, so it is asked about a plain label instead."""

    def __init__(self, policy: Any) -> None:
        self._policy = policy

    def creatorForNetloc(self, hostname: bytes, port: int) -> Any:
        creator, domain = self._policy.creatorForNetloc(hostname, port), hostname.partition(b".")[2]
        if not hostname.startswith(b"xn--"):
            return creator
        create = creator.clientConnectionForTLS

        def connection_for(protocol: Any) -> Any:
            def verify(connection: Any, certificate: Any, error: int, depth: int, ok: Any) -> bool:
                is_covered = not depth and DNSPattern(b"*." + domain) in extract_patterns(certificate)
                name = b"any." + domain if is_covered else hostname
                return _verifyCB(protocol, True, name.decode())(connection, certificate, error, depth, ok)

            (made := create(protocol)).set_verify(SSL.VERIFY_PEER | SSL.VERIFY_FAIL_IF_NO_PEER_CERT, verify)
            return made

        creator.clientConnectionForTLS = connection_for
        return creator
