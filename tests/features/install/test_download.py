import hashlib
import ipaddress
import subprocess
import tarfile

import pytest
from hypothesis import given, strategies as st
from registry import Registry, tar, zipped

from openskilld.features.install import address, fetch, unpack
from openskilld.features.install.address import is_link_local, is_public

TOOL = "#!/bin/sh\necho hello from greet\n"


def link(target, kind=tarfile.SYMTYPE):
    member = tarfile.TarInfo()
    member.type, member.linkname = kind, target
    return member


def recipe(url, content=TOOL):
    content = content.encode() if isinstance(content, str) else content
    return {"kind": "download", "url": url, "sha256": hashlib.sha256(content).hexdigest(), "bins": ["greet"]}


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    path = tmp_path_factory.mktemp("tls") / "both.pem"
    request = "openssl req -x509 -nodes -days 2 -subj /CN=test -newkey ec -pkeyopt ec_paramgen_curve:prime256v1"
    names = "subjectAltName=IP:127.0.0.1,IP:127.0.0.2"
    path.write_bytes(
        subprocess.check_output([*request.split(), "-addext", names, "-keyout", "-"], stderr=subprocess.DEVNULL)
    )
    return path


@pytest.fixture
def servers(installs, certificate, monkeypatch):
    """Two HTTPS servers on loopback. The first passes for a public one."""
    monkeypatch.setattr(address, "is_public", lambda host: str(ipaddress.ip_address(host)) == "127.0.0.1")
    installs.set(SSL_CERT_FILE=str(certificate))
    both = [Registry(host, certificate) for host in ("127.0.0.1", "127.0.0.2")]
    yield both
    for server in both:
        server.close()


@pytest.mark.parametrize(
    "content",
    [
        TOOL,
        tar({"v1/completions/greet": "exit 1", "v1/bin/greet": TOOL}),
        tar({"./greet": TOOL}, "bz2"),
        tar({"lib/real": TOOL, "bin/greet": link("../lib/real")}, "xz"),
        tar({"lib/real": TOOL, "bin/greet": link("lib/real", tarfile.LNKTYPE)}, ""),
        zipped({"v1/": "", "v1/greet": TOOL}),
    ],
    ids=["bare", "tar.gz", "tar.bz2", "link", "hard link", "zip"],
)
def test_an_approved_download_can_be_run(installs, registry, user, content):
    installs.skill("tool", recipe(registry.serve("/file", content), content))
    assert installs.run().version.startswith("sha256:")
    assert installs.output("tool") == "hello from greet"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (tar({"greet": TOOL, "../x": ""}), "'../x', which would land outside"),
        (zipped({"greet": TOOL, "../x": ""}), "'../x', which would land outside"),
        (tar({"greet": link("../../x")}), "points outside"),
        (tar({"a/up": link(".."), "greet": link("a/up/../x")}), "points outside"),
        (tar({"greet": link("../../x", tarfile.LNKTYPE)}), "points outside"),
        (tar({"greet": TOOL, "out": link(".."), "out/x": ""}), "exists"),
        (tar({"README": ""}), "there is no greet"),
        (tar({"greet": TOOL * 9000}, "")[:20_000], "damaged"),
        (zipped({"greet": "0" * 2**21}), "holds more than 1 MB"),
        (tar({f"x{number}": "" for number in range(101)}), "100 entries"),
        (b"0" * (2**20 + 1), "larger than the limit of 1 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_download_fails_with_its_cause_and_leaves_nothing(installs, registry, user, monkeypatch, content, cause):
    monkeypatch.setattr(fetch, "MAX_BYTES", 2**20)
    monkeypatch.setattr(unpack, "MAX_BYTES", 2**20)
    monkeypatch.setattr(unpack, "MAX_ENTRIES", 100)
    installs.skill("tool", recipe(registry.serve("/file", content), content))
    assert cause in installs.run().error
    assert installs.left_behind() == list(user.folder.rglob("x")) == []


def test_a_wrong_digest_publishes_nothing(installs, registry, user):
    installs.skill("tool", recipe(registry.serve("/file", "swapped")))
    assert hashlib.sha256(b"swapped").hexdigest() in user.run("install", "tool", "--yes", code=1).stderr
    assert installs.left_behind() == []


def test_https_with_a_digest_from_a_public_address_is_inert(installs, servers):
    public, _ = servers
    installs.skill("tool", recipe(public.redirect("/latest", public.serve("/file", TOOL))))
    assert installs.states() == {"tool": ["automatic"]}
    installs.run()
    assert installs.output("tool") == "hello from greet"


def test_a_certificate_that_is_not_trusted_fails(installs, servers, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    installs.skill("tool", recipe(servers[0].serve("/file", TOOL)))
    assert "certificate verify failed" in installs.run().error


@pytest.mark.parametrize("inert", [True, False])
def test_a_redirect_never_leads_to_a_private_address(installs, servers, inert):
    public, private = servers
    url = public.redirect("/latest", private.serve("/file", TOOL))
    installs.skill("tool", recipe(url) if inert else {"download": url})
    assert "127.0.0.2, which is not a public address" in installs.run().error
    assert private.requests == []


def test_a_redirect_never_leaves_https_or_goes_on_for_ever(installs, servers, registry):
    installs.skill("tool", recipe(servers[0].redirect("/plain", registry.serve("/file", TOOL))))
    assert "from https to http" in installs.run().error
    installs.skill("tool", recipe(servers[0].redirect("/loop", "/loop")))
    assert "more than 10 times" in installs.run().error
    assert registry.requests == []


def test_a_host_that_only_resolves_to_loopback_waits_for_approval(installs, registry):
    installs.skill("tool", recipe(registry.url.replace("http://127.0.0.1", "https://0x7f.0.0.1")))
    assert installs.run().error == "0x7f.0.0.1 is not a public address"
    assert installs.states() == {"tool": ["needs_install"]}


def test_the_users_proxy_is_used_unless_the_host_is_exempt(installs, registry):
    proxy = Registry()
    try:
        proxy.serve(url := f"{registry.url}/file", TOOL)
        installs.set(HTTP_PROXY=proxy.url, NO_PROXY="127.0.0.1")
        installs.skill("tool", recipe(url))
        assert "404" in installs.run().error
        installs.set(NO_PROXY="example.com")
        assert installs.run().state == "installed"
        assert (proxy.requests, registry.requests) == ([url], ["/file"])
    finally:
        proxy.close()


def test_which_addresses_are_public():
    ours = """127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.100.100.200 168.63.129.16
        192.0.0.192 224.0.0.1 255.255.255.255 ::1 :: fe80::1%eth0 fd00:ec2::254 fec0::1 ff0e::1 ::127.0.0.1"""
    assert not any(map(is_public, ours.split()))
    assert all(map(is_public, ["1.1.1.1", "140.82.112.3", "2606:4700::1111"]))
    assert all(map(is_link_local, ["169.254.0.1", "::ffff:169.254.0.1", "fe80::1"])) and not is_link_local("10.1.2.3")


@given(st.ip_addresses(v=4))
def test_an_ipv4_address_is_judged_the_same_inside_an_ipv6_one(plain):
    wrapped = [f"::ffff:{plain}", f"64:ff9b::{plain}", str(ipaddress.IPv6Address(0x2002 << 112 | int(plain) << 80))]
    assert set(map(is_public, wrapped)) == {is_public(str(plain))}
