"""Logging in with a proxy in the environment."""

import pytest

from hardwon.errors import Unavailable
from hardwon.project.team import login
from hardwon.web.address import Address
from tests.support.proxies import refusing_proxy, socks_proxy
from tests.support.sandbox import Sandbox
from tests.support.web import Web


@pytest.fixture
def named(box):
    """A server's address with a name in it, which hardwon does not take for this machine's, and a token."""
    web = Web(Sandbox(box.root / "server"), Address(public_url="http://team.localhost"))
    with web.listening() as url:
        yield url.replace("127.0.0.1", "team.localhost"), web.token("ana")


@pytest.mark.parametrize("scheme", ["socks5", "socks5h", "socks"])
def test_login_goes_through_a_socks_proxy(ws, named, monkeypatch, scheme):
    with socks_proxy() as (port, asked):
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://127.0.0.1:{port}")
        login.login(ws, *named)
    assert set(asked) == {"team.localhost"}


def test_a_server_on_this_machine_is_reached_without_the_proxy(crew, monkeypatch):
    with refusing_proxy() as (port, asked):
        monkeypatch.setenv("all_proxy", f"socks5://127.0.0.1:{port}")
        crew.member("ana")
    assert asked == []


def test_a_proxy_that_cannot_be_used_is_named_and_not_gone_around(ws, named, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks4://127.0.0.1:1080")
    with pytest.raises(Unavailable, match="ALL_PROXY names a socks4:// proxy"):
        login.login(ws, *named)
    with refusing_proxy() as (port, _):
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{port}")
        with pytest.raises(Unavailable, match="cannot be reached"):
            login.login(ws, *named)
