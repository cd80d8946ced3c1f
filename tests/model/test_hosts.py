import pytest

from core.basics.errors import InputError
from core.model.connect import normalise_host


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
