"""The user's login environment as recorded for the service, whose own environment is nearly empty."""

import os
from collections.abc import Mapping
from dataclasses import dataclass

from openskilld.errors import OpenskilldError
from openskilld.settings.places import Places
from openskilld.settings.records import Record

_NETWORK_VARIABLES = frozenset(
    """HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE CURL_CA_BUNDLE
    NODE_EXTRA_CA_CERTS GIT_SSL_CAINFO PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_CERT PIP_CLIENT_CERT PIP_PROXY
    PIP_TRUSTED_HOST PIP_CONFIG_FILE UV_INDEX_URL UV_DEFAULT_INDEX UV_EXTRA_INDEX_URL UV_NATIVE_TLS
    NPM_CONFIG_REGISTRY NPM_CONFIG_CAFILE NPM_CONFIG_PROXY NPM_CONFIG_HTTPS_PROXY NPM_CONFIG_USERCONFIG
    GOPROXY GOSUMDB GONOSUMDB GOPRIVATE GONOPROXY CARGO_HTTP_CAINFO CARGO_HTTP_PROXY CONDA_SSL_VERIFY
    MAMBA_SSL_VERIFY PIP_FIND_LINKS PIP_NO_INDEX GOINSECURE NPM_CONFIG_STRICT_SSL NPM_CONFIG_NOPROXY
    CONDA_CHANNEL_ALIAS MAMBA_CHANNEL_ALIAS""".split()  # noqa: SIM905
)


@dataclass(frozen=True, slots=True)
class Login:
    """A PATH, the names of the variables that are set, and the registry, proxy and certificate settings."""

    path: str
    names: frozenset[str]
    network: Mapping[str, str]
    recorded: bool = False
    shell: str = ""  # that it was read from

    def __repr__(self) -> str:
        # Proxy and registry addresses can hold passwords.
        return f"Login(path={self.path!r}, recorded={self.recorded})"

    @classmethod
    def of(cls, environment: Mapping[str, str]) -> "Login":
        return cls(
            path=environment.get("PATH", ""),
            names=frozenset(name for name, value in environment.items() if value.strip()),
            network={name: value for name, value in environment.items() if name.upper() in _NETWORK_VARIABLES},
        )

    @classmethod
    def of_process(cls) -> "Login":
        return cls.of(os.environ)


def login_record(places: Places) -> Record:
    return Record(os.path.join(places.data, "login.json"))


def read_login(places: Places) -> Login:
    """The recorded environment, else this process's own."""
    record = login_record(places)
    match record.read():
        case {"path": str(path), "names": list(names), "network": dict(network)} as content:
            return Login(path, frozenset(map(str, names)), network, recorded=True, shell=str(content.get("shell", "")))
        case content if content:
            message = f"Cannot read {record.path}: a key is missing. Run `openskilld doctor --fix`."
            raise OpenskilldError("bad_record", message, 500)
    return Login.of_process()


def write_login(places: Places, login: Login) -> None:
    content = {"shell": login.shell, "path": login.path, "names": sorted(login.names), "network": dict(login.network)}
    login_record(places).write(content)
