"""Downloads one file, checking each address before connecting to it."""

import asyncio
import hashlib
import socket
import ssl
from collections.abc import Coroutine, Mapping
from typing import BinaryIO
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

import aiohttp
from aiohttp.abc import ResolveResult
from yarl import URL

from openskilld.features.install import address
from openskilld.features.install.installer import BuildRunner, InstallFailed, NotInert

MAX_BYTES = 256 * 2**20
MAX_REDIRECTS = 10


def fetch(url: str, path: str, runner: BuildRunner, *, inert: bool) -> str:
    """Returns the file's SHA-256."""
    with open(path, "w+b") as file:
        try:
            asyncio.run(_watched(_fetch(URL(url), file, runner, inert), runner))
        except (aiohttp.ClientError, TimeoutError) as error:
            raise InstallFailed(f"the download failed: {str(error) or 'the server stopped answering'}") from error
        file.seek(0)
        return hashlib.file_digest(file, "sha256").hexdigest()


async def _watched(work: Coroutine[None, None, None], runner: BuildRunner) -> None:
    """A server that says nothing must not keep a cancelled install alive."""
    task = asyncio.create_task(work)
    while not (await asyncio.wait([task], timeout=0.1))[0]:
        runner.check()
    task.result()


class _OneAnswer(aiohttp.ThreadedResolver):
    """Asks about each host once, so that the addresses that were checked are the ones connected to."""

    def __init__(self) -> None:
        super().__init__()
        self._answers: dict[tuple[str, int], list[ResolveResult]] = {}

    async def resolve(self, host: str, port: int = 0, family: int = socket.AF_UNSPEC) -> list[ResolveResult]:
        place = (host.rstrip("."), port)
        if place not in self._answers:
            self._answers[place] = await super().resolve(host, port, socket.AF_UNSPEC)
        return self._answers[place]


async def _fetch(url: URL, file: BinaryIO, runner: BuildRunner, inert: bool) -> None:
    resolver, first = _OneAnswer(), url
    async with aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(resolver=resolver, ssl=_certificates(runner.environment)),
        timeout=aiohttp.ClientTimeout(total=120 + MAX_BYTES / 500_000, sock_connect=30, sock_read=60),
        headers={"Accept-Encoding": "identity"},
        auto_decompress=False,
    ) as session:
        for _ in range(MAX_REDIRECTS + 1):
            runner.check()
            proxy = _proxy(url, runner.environment)
            if url.scheme not in ("https", first.scheme):
                raise InstallFailed(f"it redirects from {first.scheme} to {url.scheme or 'no address'}")
            await _check_address(url, resolver, inert=inert, proxied=bool(proxy), shown=url.host == first.host)
            runner.log(f"GET {url.with_query(None)}")
            async with session.get(url, proxy=proxy, allow_redirects=False) as response:
                if response.status not in (301, 302, 303, 307, 308):
                    return await _save(response, file, runner)
                url = url.join(URL(response.headers.get("Location", "")))
    raise InstallFailed(f"it redirects more than {MAX_REDIRECTS} times")


async def _check_address(url: URL, resolver: _OneAnswer, *, inert: bool, proxied: bool, shown: bool) -> None:
    """An approval covers the host that was `shown`, and not wherever that host may point us."""
    try:
        found = [each["host"] for each in await resolver.resolve(url.raw_host or "", url.port or 0)]
    except socket.gaierror as error:
        if not proxied:
            raise InstallFailed(f"{url.host} cannot be found: {error.strerror}") from error
        if inert:
            raise NotInert(f"only the proxy can find {url.host}, so it is not known to be public") from error
        return
    if any(map(address.is_link_local, found)):
        raise InstallFailed(f"{url.host} is a link-local address, which nothing is downloaded from")
    if not all(map(address.is_public, found)):
        if not shown:
            raise InstallFailed(f"it redirects to {url.host}, which is not a public address")
        if inert:
            raise NotInert(f"{url.host} is not a public address")


async def _save(response: aiohttp.ClientResponse, file: BinaryIO, runner: BuildRunner) -> None:
    if response.status != 200:
        raise InstallFailed(f"the server answered {response.status} {response.reason}")
    async for chunk in response.content.iter_any():
        runner.check()
        if (size := max(response.content_length or 0, file.tell() + len(chunk))) > MAX_BYTES:
            raise InstallFailed(f"the download is larger than the limit of {MAX_BYTES // 2**20} MB")
        runner.reserve(size)
        file.write(chunk)


def _proxy(url: URL, environment: Mapping[str, str]) -> str | None:
    proxies = {name.lower().removesuffix("_proxy"): value for name, value in sorted(environment.items())}
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or proxy_bypass_environment(url.host or "", proxies):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _certificates(environment: Mapping[str, str]) -> ssl.SSLContext:
    bundle = next(filter(None, map(environment.get, ("SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"))), None)
    return ssl.create_default_context(cafile=bundle, capath=environment.get("SSL_CERT_DIR"))
