"""The user's login environment as recorded for the service, whose own environment is nearly empty."""

import os
from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from openskilld.base.places import Places
from openskilld.base.records import Record
from openskilld.base.stamps import Disk

_NETWORK_VARIABLES = frozenset(
    """HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE CURL_CA_BUNDLE
    NODE_EXTRA_CA_CERTS GIT_SSL_CAINFO PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_CERT PIP_CLIENT_CERT PIP_PROXY
    PIP_TRUSTED_HOST PIP_CONFIG_FILE UV_INDEX_URL UV_DEFAULT_INDEX UV_EXTRA_INDEX_URL UV_NATIVE_TLS
    NPM_CONFIG_REGISTRY NPM_CONFIG_CAFILE NPM_CONFIG_PROXY NPM_CONFIG_HTTPS_PROXY NPM_CONFIG_USERCONFIG
    GOPROXY GOSUMDB GONOSUMDB GOPRIVATE GONOPROXY CARGO_HTTP_CAINFO CARGO_HTTP_PROXY CONDA_SSL_VERIFY
    MAMBA_SSL_VERIFY PIP_FIND_LINKS PIP_NO_INDEX GOINSECURE NPM_CONFIG_STRICT_SSL NPM_CONFIG_NOPROXY
    CONDA_CHANNEL_ALIAS MAMBA_CHANNEL_ALIAS UV_INDEX UV_INDEX_STRATEGY UV_FIND_LINKS UV_INSECURE_HOST
    UV_CONFIG_FILE""".split()  # noqa: SIM905
)


class Login(Struct, forbid_unknown_fields=True, frozen=True, omit_defaults=True):
    """A PATH, the names of the variables that are set, and the registry, proxy and certificate settings."""

    path: str
    names: frozenset[str]
    network: dict[str, str]
    recorded: bool = False
    shell: str = ""  # that it was read from

    def __repr__(self) -> str:
        # Proxy and registry addresses can hold passwords.
        return f"Login(path={self.path!r}, recorded={self.recorded})"

    @classmethod
    def of(cls, environment: Mapping[str, str]) -> Login:
        return cls(
            path=environment.get("PATH", ""),
            names=frozenset(name for name, value in environment.items() if value.strip()),
            network={name: value for name, value in environment.items() if name.upper() in _NETWORK_VARIABLES},
        )

    @classmethod
    def of_process(cls) -> Login:
        return cls.of(os.environ)


def login_record(places: Places) -> Record[Login]:
    return Record(os.path.join(places.data, "login.json"), Login, remedy="Run `openskilld doctor --fix`")


def read_login(places: Places, disk: Disk | None = None) -> Login:
    """The recorded environment, else this process's own."""
    login = login_record(places).find(disk)
    return replace(login, recorded=True) if login else Login.of_process()
