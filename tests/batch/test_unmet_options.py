from tests.support.model_server import Say, Status, prompt_of


def test_a_report_tells_of_options_that_did_not_take_effect(gemento, sums, server):
    def script(body):
        if "temperature" in body:
            return Status(400, "Unsupported parameter: 'temperature'")
        return Say("101", thinking="Hmm" if "is 1 plus" in prompt_of(body) else "")

    server.script = script
    _, report, _ = gemento("batch", sums(2), "--recipe", "raw", "--host", f"{server.url}/v1")
    assert report["warnings"] == [
        "The server refused temperature, so it was left out: 2 trials of raw.",
        "The model thought, though thinking was off: 1 trial of raw.",
    ]
