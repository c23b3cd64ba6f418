import pytest
from werkzeug import Request, Response
from werkzeug.test import Client

from mrctl.web.guard import Guard

OWN = "http://localhost"


@Request.application
def echo(request):
    return Response(f"{request.script_root} {request.path} {dict(request.cookies)}")


@pytest.fixture
def guard():
    return Guard(echo)


@pytest.fixture
def admitted(guard):
    client = Client(guard)
    return client, client.get(f"/?token={guard.token}").location


def test_the_token_is_traded_for_a_cookie_that_no_other_port_gets(guard):
    client = Client(guard)
    answer = client.get(f"/jobs?q=a+b&token={guard.token}")

    base = answer.location.removesuffix("/jobs?q=a+b")
    assert (answer.status_code, len(base)) == (303, 13)
    assert guard.token not in str(answer.headers)
    assert f"HttpOnly; Path={base}/;" in answer.headers["Set-Cookie"]
    page = client.get(answer.location)
    assert page.text == f"{base} /jobs {{}}"
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]


@pytest.mark.parametrize("query", ["", "?token=", "?token=wrong", "?token=%C3%A9%FF"])
def test_no_page_without_the_token(guard, admitted, query):
    for path in ("/", admitted[1]):
        assert Client(guard).get(path + query).status_code == 403


@pytest.mark.parametrize(
    ("method", "headers", "status"),
    [
        ("GET", {"Host": "example.test:7000"}, 403),
        ("GET", {"Host": "127.0.0.1.example.test"}, 403),
        ("GET", {"Origin": "http://example.test"}, 403),
        ("GET", {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "script"}, 403),
        ("GET", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
        ("POST", {}, 403),
        ("POST", {"Origin": "null"}, 403),
        ("POST", {"Origin": "http://localhost:7001"}, 403),
        ("POST", {"Origin": OWN}, 200),
    ],
)
def test_hosts_and_origins(admitted, method, headers, status):
    client, home = admitted
    assert client.open(home, method=method, headers=headers).status_code == status


def test_the_token_opens_nothing_under_a_foreign_name(guard):
    assert Client(guard).get(f"/?token={guard.token}", base_url="http://example.test").status_code == 403


def test_at_the_root_the_redirect_stays_on_this_host():
    guard = Guard(echo, at_root=True)
    answer = Client(guard).get(f"/%2Fexample.test/%5Ca?token={guard.token}", base_url=f"http://{guard.host}")
    assert answer.location == "/example.test/%5Ca"


def test_at_the_root_no_cookie_is_set_for_a_name_that_others_can_guess():
    guard = Guard(echo, at_root=True)

    assert guard.host != Guard(echo, at_root=True).host
    for name in ("localhost", "127.0.0.1"):
        answer = Client(guard).get(f"/?token={guard.token}", base_url=f"http://{name}")
        assert (answer.status_code, guard.host in answer.text) == (403, False)
