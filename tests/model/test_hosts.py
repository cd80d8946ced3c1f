import pytest

from core.basics.errors import InputError
from core.model.connect import normalise_host
from core.model.hosts import is_openai
from core.model.keys import api_key


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (":8080", "http://127.0.0.1:8080"),
        ("::", "http://[::1]:11434"),
        ("[::1]:80", "http://[::1]:80"),
        (' "Box.example" ', "http://box.example:11434"),
        ("box.example:1/ollama/", "http://box.example:1/ollama"),
        ("http://localhost", "http://localhost:11434"),
        ("http://box.example", "http://box.example"),
        ("https://box.example/api/v1/", "https://box.example/api/v1"),
        ("ollama.com", "https://ollama.com"),
        ("https://ollama.com/api", "https://ollama.com"),
        ("localhost:11434/api/chat", "http://localhost:11434"),
        ("box.example:443", "https://box.example:443"),
        ("api.example.com/v1/chat/completions", "https://api.example.com/v1"),
        ("box.local/v1", "http://box.local:11434/v1"),
        ("10.0.0.7/v1", "http://10.0.0.7:11434/v1"),
    ],
)
def test_every_form_of_a_host_has_one_url(host, url):
    assert normalise_host(host) == url
    assert normalise_host(url) == url


@pytest.mark.parametrize(
    "host",
    ["", "http://", "ftp://box", "box:port", "box:99999", "box:0", "a b", "[::1", "11434", "a..b", "\x1b"],
)
def test_a_bad_host_is_refused(host):
    with pytest.raises(InputError, match="not a server address"):
        normalise_host(host)


@pytest.mark.parametrize("host", ["https://me:hunter2@box.example/v1", "box.example/v1?key=hunter2"])
def test_a_secret_in_a_host_is_refused_and_not_repeated(host):
    with pytest.raises(InputError, match="GEMENTO_API_KEY") as caught:
        normalise_host(host)
    assert "hunter2" not in str(caught.value)


def test_the_path_tells_the_api():
    theirs = ["/v1", "/v1beta/openai/", "/openai/v1", "/v1/openai", "/api/paas/v4", "/v1/team/gate/compat"]
    ollamas = ["", "/ollama", "/v2/ollama", "/vault", "/dev1"]
    assert [path for path in theirs + ollamas if is_openai(normalise_host(f"https://box{path}"))] == theirs


GATE, OPENAI, LOCAL = "https://gate.example/v1", "https://api.openai.com/v1", "http://127.0.0.1:8080/v1"


@pytest.mark.parametrize(
    ("variables", "named", "from_a_recipe"),
    [
        ({"GEMENTO_API_KEY": "k"}, [GATE, OPENAI, LOCAL], []),
        ({"GEMENTO_API_KEY": "k", "GEMENTO_API_KEY_HOST": "https://gate.example:443"}, [GATE], [GATE]),
        ({"GEMENTO_API_KEY": "k", "GEMENTO_API_KEY_HOST": "http://gate.example/v1"}, [], []),
        ({"OPENAI_API_KEY": "k"}, [OPENAI, LOCAL], [OPENAI]),
        ({"OPENAI_API_KEY": "k", "OPENAI_BASE_URL": GATE}, [GATE], [GATE]),
        ({"OPENAI_API_KEY": "k", "OPENAI_BASE_URL": f"{GATE}?version=2"}, [], []),
    ],
)
def test_a_key_belongs_to_its_host(monkeypatch, variables, named, from_a_recipe):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    for by_user, wanted in ((True, named), (False, from_a_recipe)):
        assert [url for url in (GATE, OPENAI, LOCAL) if api_key(url, named=by_user)] == wanted
