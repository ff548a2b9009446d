import inspect

import pytest

from openskilld import AsyncClient, Client
from openskilld.plugin import Installer


@pytest.mark.parametrize("public", [Client, AsyncClient, Installer])
def test_a_framework_can_read_the_signature_of_every_method(public):
    methods = inspect.getmembers(public, inspect.isfunction)
    signatures = [inspect.signature(method) for name, method in methods if not name.startswith("_")]
    assert signatures and all(each.return_annotation is not each.empty for each in signatures)
