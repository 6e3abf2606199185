"""Keeping a served instance's requests out of the networks that it stands in."""

import ipaddress
import os
import socket

import httpx

from crowdhawkes.errors import InputError

ALLOWED = "CROWDHAWKES_PRIVATE_PORTALS"
"""The environment variable that names the hosts which may be private, with commas between."""


class PublicOnly(httpx.BaseTransport):
    """Sends each request, redirects included, to an address that was just checked.

    It connects to the address and not the name, so a second look-up cannot give another answer.
    """

    def __init__(self, transport: httpx.BaseTransport | None = None) -> None:
        # Connections are pooled by address, so a kept one could serve a name it was not made for.
        self._transport = transport or httpx.HTTPTransport(
            limits=httpx.Limits(max_keepalive_connections=0)
        )

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        host = request.url.raw_host.decode("ascii")
        addresses = resolve(host)
        if host not in os.environ.get(ALLOWED, "").lower().replace(",", " ").split():
            addresses = list(filter(is_public, addresses))
        if not addresses:
            raise InputError(
                f"{host} is on a private network, which this server does not fetch from. "
                f"Its operator can allow it by naming it in {ALLOWED}."
            )
        for address in addresses[:-1]:
            try:
                return self._send(request, address, host)
            except (httpx.ConnectError, httpx.ConnectTimeout):
                continue
        return self._send(request, addresses[-1], host)

    def _send(self, request: httpx.Request, address: str, host: str) -> httpx.Response:
        pinned = httpx.Request(
            request.method,
            request.url.copy_with(host=address),
            headers=request.headers,
            stream=request.stream,
            extensions={**request.extensions, "sni_hostname": host},
        )
        return self._transport.handle_request(pinned)

    def close(self) -> None:
        self._transport.close()


def resolve(host: str) -> list[str]:
    try:
        return [str(found[4][0]) for found in socket.getaddrinfo(host, 0, type=socket.SOCK_STREAM)]
    except OSError as error:
        raise httpx.ConnectError(str(error)) from None


def is_public(address: str) -> bool:
    """Whether an address is on the open internet. IPv6 forms that wrap an IPv4 address are not."""
    ip = ipaddress.ip_address(address)
    if ip.version == 6 and (ip.is_site_local or ip.sixtofour or ip.ipv4_mapped):
        return False
    return ip.is_global and not (ip.is_multicast or ip.is_reserved)
