"""Gives uv the index, proxy and certificates that the user has set for pip, which uv itself does not read."""

import configparser
import os
from collections.abc import Mapping
from urllib.parse import unquote, urlsplit

from openskilld.features.install.installer import InstallFailed


def read_pip_settings(environment: Mapping[str, str]) -> dict[str, str]:
    """By pip's own names, such as `index-url`, with pip's own order of files, sections and variables."""
    home, named = environment["HOME"], environment.get("PIP_CONFIG_FILE", "")
    site = ["/etc/xdg/pip/pip.conf", "/etc/pip.conf"]
    own = [f"{home}/.pip/pip.conf", f"{environment.get('XDG_CONFIG_HOME') or f'{home}/.config'}/pip/pip.conf"]
    parser = configparser.RawConfigParser()
    for path in () if named == os.devnull else (*site, *([named] if os.path.exists(named) else own)):
        try:
            parser.read(path, encoding="utf-8")
        except (configparser.Error, ValueError) as error:
            raise InstallFailed(f"{path} cannot be read, and may name the index to use") from error
    given = [item for section in ("global", "install") if parser.has_section(section) for item in parser.items(section)]
    given += [(name[4:], value) for name, value in environment.items() if name.startswith("PIP_")]
    return {name.lower().replace("_", "-"): value for name, value in given if value}


def uv_variables(pip: Mapping[str, str], environment: Mapping[str, str]) -> dict[str, str]:
    """`environment` with pip's settings added under uv's names. What it already says for uv wins."""
    extra = " ".join(filter(_exists, pip.get("extra-index-url", "").split()))
    variables = {
        "UV_DEFAULT_INDEX": "" if "UV_INDEX_URL" in environment else pip.get("index-url", ""),
        "UV_EXTRA_INDEX_URL": extra,
        "UV_INDEX_STRATEGY": "unsafe-best-match" if extra else "",  # as pip does: the best release on any index
        "UV_FIND_LINKS": ",".join(filter(_exists, pip.get("find-links", "").split())),
        "UV_INSECURE_HOST": " ".join(pip.get("trusted-host", "").split()),
        "SSL_CLIENT_CERT": pip.get("client-cert", ""),
        "SSL_CERT_FILE": pip.get("cert") or environment.get("REQUESTS_CA_BUNDLE", ""),
        **dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), pip.get("proxy", "")),
    }
    return {name: value for name, value in variables.items() if value} | dict(environment)


def _exists(place: str) -> bool:
    """pip passes over a folder that is not there, where uv would stop."""
    url = urlsplit(place)
    return url.scheme not in ("", "file") or os.path.exists(unquote(url.path))
