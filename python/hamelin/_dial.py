"""Opens the TCP connection to a server, through a proxy if the environment names one."""

import ipaddress
import socket
from contextlib import suppress
from urllib.parse import unquote, urlsplit

from websockets.uri import WebSocketURI


def dial(uri: WebSocketURI, timeout: float) -> socket.socket:
    variable, proxy = _proxy_for(uri)
    if not proxy:
        return socket.create_connection((uri.host, uri.port), timeout)

    from python_socks import ProxyError, ProxyType
    from python_socks.sync import Proxy

    kinds = {"http": ProxyType.HTTP, "socks5": ProxyType.SOCKS5, "socks5h": ProxyType.SOCKS5}
    parts = urlsplit(proxy if "://" in proxy else f"http://{proxy}")
    try:
        if parts.scheme not in kinds or not parts.hostname:
            raise ValueError("allowed: http://host:port or socks5://host:port")
        port = parts.port or (80 if parts.scheme == "http" else 1080)
        login = unquote(parts.username or ""), unquote(parts.password or "")
        return Proxy(kinds[parts.scheme], parts.hostname, port, *login).connect(uri.host, uri.port, timeout)
    except (OSError, ProxyError, ValueError) as error:
        raise ConnectionError(
            f"the proxy in ${variable} failed: {error}. To go around it, add {uri.host} to $no_proxy"
        ) from error


def _proxy_for(uri: WebSocketURI) -> tuple[str, str]:
    """The variable that names a proxy for this server, and its value; both empty if none does."""
    if _is_this_machine(uri.host):
        return "", ""

    from urllib.request import getproxies, proxy_bypass  # slow to import

    proxies = getproxies()
    if not proxy_bypass(f"{uri.host}:{uri.port}") and not _in_networks(uri.host, proxies.get("no", "")):
        for scheme in ("https", "all") if uri.secure else ("http", "https", "all"):
            if scheme in proxies:
                return f"{scheme}_proxy", proxies[scheme]
    return "", ""


def _is_this_machine(host: str) -> bool:
    return host in ("localhost", socket.gethostname().lower()) or _in_networks(
        host, "127.0.0.0/8,::1,0.0.0.0,::"
    )


def _in_networks(host: str, networks: str) -> bool:
    """Whether host is an address in a comma list of networks, which urllib does not read."""
    for network in networks.split(","):
        with suppress(ValueError):
            if ipaddress.ip_address(host) in ipaddress.ip_network(network.strip(), strict=False):
                return True
    return False
