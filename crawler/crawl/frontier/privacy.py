"""Which addresses and names belong to a private network."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

# The names that no public name server answers for.
_PRIVATE_SUFFIXES = (".localhost", ".local", ".localdomain", ".internal", ".lan", ".home.arpa")
_NAT64 = ip_network("64:ff9b::/96")


def is_public(ip: str) -> bool:
    address = _address(ip)
    return address is not None and address.is_global and not address.is_multicast


def has_private_name(host: str) -> bool:
    """Tell whether a host is private by its very name. What it resolves to is its owner's word, and proves nothing."""
    name = hostname(host)
    if _address(name) is not None:
        return not is_public(name)
    return name.endswith(_PRIVATE_SUFFIXES) or ("." not in name and name[:1].isalpha())


def is_link_local(host: str) -> bool:
    """A cloud's metadata service, which hands out credentials, has such an address."""
    address = _address(hostname(host))
    return address is not None and address.is_link_local


def hostname(host: str) -> str:
    return host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]


def _address(ip: str) -> IPv4Address | IPv6Address | None:
    """Read an address. Of an IPv6 address that leads to an IPv4 address, give that one."""
    try:
        address = ip_address(ip)
    except ValueError:
        return None
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address
