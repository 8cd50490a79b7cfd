import re
import socket

import pytest
import requests

from tests.support import Served

READS = [
    "/",
    "/sparql?query=ASK{}",
    "/dump.nq.gz",
    "/api/recommend?user=listener 1",
    "/search?q=a",
    "/.well-known/void",
]


def statuses(server, headers):
    return {server.get(path, headers=headers).status_code for path in READS}


def test_on_loopback_reads_are_open_and_no_cors_header_is_sent(server):
    assert statuses(server, {}) == {200}
    response = server.get("/sparql?query=ASK{}", headers={"Origin": "https://example.org"})
    assert not [name for name in response.headers if name.lower().startswith("access-control")]


@pytest.mark.parametrize("host", ["example.org", "localhost.example.org", "127.0.0.1.example.org"])
def test_another_name_for_this_machine_is_refused(server, host):
    assert statuses(server, {"Host": host}) == {403}
    assert statuses(server, {"Host": host, "Accept": "text/html"}) == {403}


def test_another_site_cannot_send_queries_but_may_link_here(server):
    assert statuses(server, {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"}) == {403}
    assert statuses(server, {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}) == {200}


@pytest.mark.parametrize(
    "header", ["X-Forwarded-For", "Forwarded", "X-Real-IP", "Via", "X-Forwarded-Proto"]
)
def test_through_a_proxy_reads_need_the_token(server, header):
    assert statuses(server, {header: "for=127.0.0.2"}) == {401}
    assert statuses(server, {header: "for=127.0.0.2", "Authorization": "Bearer wrong"}) == {401}
    assert statuses(server, {header: "for=127.0.0.2"} | server.operator) == {200}


def test_a_proxy_that_does_not_announce_itself_is_still_one(server, sample):
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(b"GET / HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n")
        assert b" 401 " in connection.recv(100)
    sample("rebase", "https://music.example.org/")
    with Served(sample) as moved:
        assert statuses(moved, {}) == statuses(moved, {"Host": "music.example.org"}) == {401}
        assert statuses(moved, {"Host": "music.example.org"} | moved.operator) == {200}


def test_on_another_address_reads_need_the_token(trained_sample):
    with Served(trained_sample, "--host", "0.0.0.0") as served:
        assert (statuses(served, {}), statuses(served, served.operator)) == ({401}, {200})


def test_public_opens_reads_and_cors_but_not_writes(trained_sample):
    with Served(trained_sample, "--public") as served:
        assert statuses(
            served, {"X-Forwarded-For": "127.0.0.2", "Sec-Fetch-Site": "cross-site"}
        ) == {200}
        assert served.request("OPTIONS", "sparql").headers["Access-Control-Allow-Origin"] == "*"
        assert served.request("POST", "api/rate", json={}).status_code == 401


def test_a_form_needs_the_token_and_must_come_from_our_page(own_server):
    form, address = (
        {"listener": "listener 1", "item": "Björk"},
        own_server.address("tell/dismissal"),
    )
    assert requests.post(address, form).status_code == 401
    browser = requests.Session()
    assert browser.get(own_server.address("sign-in?token=wrong")).status_code == 401
    key = re.search(
        r'name="key" value="(\w+)"', browser.get(own_server.address(own_server.sign_in)).text
    )[1]
    assert browser.post(address, form).status_code == 403
    assert (
        browser.post(
            address, form | {"key": key}, headers={"Sec-Fetch-Site": "same-site"}
        ).status_code
        == 403
    )
    assert own_server.cli.column("SELECT ?x { [] ln:dismissed ?x }") == []
    assert browser.post(address, form | {"key": key}).status_code == 200
    assert len(own_server.cli.column("SELECT ?x { [] ln:dismissed ?x }")) == 1


def test_a_lasting_token_works_until_revoked_and_is_kept_only_as_a_hash(own_server):
    cli, proxied = own_server.cli, {"Via": "proxy"}
    token = cli.json("token", "--operator")["token"]
    assert statuses(own_server, proxied | {"Authorization": f"Bearer {token}"}) == {200}
    stored = b"".join(path.read_bytes() for path in cli.store.rglob("*") if path.is_file())
    assert token.encode() not in stored
    assert own_server.token.encode() not in stored
    cli("token", "--operator", "--revoke")
    assert statuses(own_server, proxied | {"Authorization": f"Bearer {token}"}) == {401}


def test_a_port_in_use_is_one_line(server):
    assert "--port" in server.cli.fails("serve", "--port", server.port)
