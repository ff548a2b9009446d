"""openskilld serves agent skills. This file imports nothing until asked, because every command starts here."""

__version__ = "0.3.1"
__all__ = ["AsyncClient", "Client", "OpenskilldError", "__version__"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from openskilld.base.errors import OpenskilldError
    from openskilld.client.asynchronous import AsyncClient
    from openskilld.client.blocking import Client
else:
    _MODULES = {"AsyncClient": "client.asynchronous", "Client": "client.blocking", "OpenskilldError": "base.errors"}

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
