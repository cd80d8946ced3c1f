"""What a user of each client would write. Run by that client's own Python: CLIENT URL RECIPE.

Each program yields the name of a feature, and whether it worked.
"""

import json
import os
import sys
from importlib.metadata import version
from pathlib import Path

CLIENT, URL, RECIPE = sys.argv[1:]
ROOT = URL.removesuffix("/v1")
ASK, CAPITAL, SLEET = "What is the capital of Peru?", "The capital is Lima.", "There is sleet in Lima."
CHAT = [{"role": "user", "content": ASK}]
PARAMETERS = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
FUNCTION = {"name": "weather", "description": "The weather in a city.", "parameters": PARAMETERS}
TOOLS = [{"type": "function", "function": FUNCTION}]


def only_loopback(event, arguments):
    if event == "socket.getaddrinfo" and arguments[0] not in ("127.0.0.1", b"127.0.0.1"):
        raise OSError(f"The suite lets no client reach {arguments[0]}.")


def weather(city: str) -> str:
    """The weather in a city."""
    return "sleet" if city == "Lima" else "unknown"


def city_model():
    from pydantic import create_model

    return create_model("City", name=(str, ...), people=(int, ...))


def streamed(pieces):
    pieces = [piece for piece in pieces if piece]
    return "".join(pieces) == CAPITAL and (len(pieces) > 1 or RECIPE != "raw")


def chat_completions(create):
    yield "chat", create(messages=CHAT, frequency_penalty=0.3).choices[0].message.content == CAPITAL
    yield "stream", streamed(one.choices[0].delta.content for one in create(messages=CHAT, stream=True))
    message = create(messages=CHAT, tools=TOOLS).choices[0].message
    [call] = message.tool_calls
    result = {
        "role": "tool",
        "tool_call_id": call.id,
        "content": weather(**json.loads(call.function.arguments)),
    }
    yield "tools", create(messages=[*CHAT, message, result], tools=TOOLS).choices[0].message.content == SLEET


def with_openai():
    from functools import partial

    from openai import OpenAI

    client = OpenAI(base_url=URL, api_key="none")
    yield from chat_completions(partial(client.chat.completions.create, model=RECIPE))
    parsed = client.chat.completions.parse(model=RECIPE, messages=CHAT, response_format=city_model())
    yield "schema", parsed.choices[0].message.parsed.people == 9
    respond = partial(client.responses.create, model=RECIPE)
    yield "responses", respond(input=ASK).output_text == CAPITAL
    with client.responses.stream(model=RECIPE, input=ASK) as stream:
        yield "responses stream", streamed(one.delta for one in stream if one.type.endswith("text.delta"))
    first = respond(input=ASK, tools=(tools := [{"type": "function", **FUNCTION}]))
    result = {"type": "function_call_output", "call_id": first.output[-1].call_id, "output": "sleet"}
    yield (
        "responses tools",
        respond(input=[result], tools=tools, previous_response_id=first.id).output_text == SLEET,
    )
    parsed = client.responses.parse(model=RECIPE, input=ASK, text_format=city_model())
    yield "responses schema", parsed.output_parsed.people == 9
    yield "embeddings", client.embeddings.create(model="embed", input="a b").data[0].embedding == [3, 2]


def with_ollama():
    from ollama import Client

    client = Client(host=ROOT)
    yield "list", RECIPE in [one.model for one in client.list().models] and client.show(RECIPE).capabilities
    yield (
        "chat",
        client.chat(RECIPE, CHAT).message.content == client.generate(RECIPE, ASK).response == CAPITAL,
    )
    yield "stream", streamed(part.message.content for part in client.chat(RECIPE, CHAT, stream=True))
    message = client.chat(RECIPE, CHAT, tools=[weather]).message
    result = {"role": "tool", "content": weather(**message.tool_calls[0].function.arguments)}
    yield "tools", client.chat(RECIPE, [*CHAT, message, result], tools=[weather]).message.content == SLEET
    reply = client.chat(RECIPE, CHAT, format=city_model().model_json_schema())
    yield "schema", json.loads(reply.message.content)["people"] == 9
    yield "embeddings", client.embed("embed", "a b").embeddings == [[3, 2]]


def with_pydantic_ai():
    from pydantic_ai import Agent, NativeOutput

    os.environ.update(OPENAI_BASE_URL=URL, OPENAI_API_KEY="none")
    for api in ("openai", "openai-chat"):
        model = f"{api}:{RECIPE}"
        first = Agent(model, instructions="Be brief.").run_sync(ASK)
        again = Agent(model).run_sync("Sure?", message_history=first.all_messages())
        yield f"{api} chat", first.output == again.output == CAPITAL
        yield "stream", streamed(Agent(model).run_stream_sync(ASK).stream_text(delta=True, debounce_by=None))
        yield "tools", Agent(model, tools=[weather]).run_sync(ASK).output == SLEET
        forms = (city_model(), NativeOutput(city_model()))
        yield "schema", all(Agent(model, output_type=form).run_sync(ASK).output.people == 9 for form in forms)


def with_langchain():
    from langchain_core.tools import tool
    from langchain_ollama import ChatOllama
    from langchain_openai import ChatOpenAI, OpenAIEmbeddings

    openai = {"base_url": URL, "api_key": "none"}
    for api, model in {
        "completions": ChatOpenAI(model=RECIPE, **openai),
        "responses": ChatOpenAI(model=RECIPE, use_responses_api=True, **openai),
        "ollama": ChatOllama(model=RECIPE, base_url=ROOT, validate_model_on_init=True),
    }.items():
        yield f"{api} chat", model.invoke(ASK).text == CAPITAL
        yield "stream", streamed(chunk.text for chunk in model.stream(ASK))
        message = (bound := model.bind_tools([weather])).invoke(ASK)
        yield "tools", bound.invoke([ASK, message, tool(weather).invoke(message.tool_calls[0])]).text == SLEET
        yield "schema", model.with_structured_output(city_model()).invoke(ASK).people == 9
    embedder = OpenAIEmbeddings(model="embed", check_embedding_ctx_length=False, **openai)
    yield "embeddings", embedder.embed_query("a b") == [3, 2]


def with_litellm():
    from functools import partial

    import litellm

    litellm.telemetry = False
    for api, base in (("openai", URL), ("ollama_chat", ROOT)):
        create = partial(litellm.completion, model=f"{api}/{RECIPE}", api_base=base, api_key="none")
        yield from ((f"{api} {name}", worked) for name, worked in chat_completions(create))
        reply = create(messages=CHAT, response_format=city_model())
        yield "schema", json.loads(reply.choices[0].message.content)["people"] == 9


def with_instructor():
    import instructor
    from instructor import Mode
    from openai import OpenAI

    ask = {"model": RECIPE, "response_model": city_model()}
    for mode in (Mode.TOOLS, Mode.JSON, Mode.JSON_SCHEMA, Mode.RESPONSES_TOOLS):
        client = instructor.from_openai(OpenAI(base_url=URL, api_key="none"), mode=mode)
        yield mode.name, client.create(messages=[*CHAT], **ask).people == 9
        yield "stream", list(client.create_partial(messages=[*CHAT], **ask))[-1].people == 9


def with_llm():
    import llm

    Path(llm.user_dir(), "extra-openai-models.yaml").write_text(
        f"- {{model_id: {RECIPE}, model_name: {RECIPE}, api_base: '{URL}',"
        " supports_tools: true, supports_schema: true}"
    )
    model = llm.get_model(RECIPE)
    yield "chat", model.prompt(ASK, system="Be brief.", stream=False).text() == CAPITAL
    yield "stream", streamed(model.prompt(ASK))
    yield "tools", model.chain(ASK, tools=[weather]).text().endswith(SLEET)
    yield "schema", json.loads(model.prompt(ASK, schema=city_model()).text())["people"] == 9


def with_aider():
    # With a fresh list of prices in its cache, it fetches none.
    (caches := Path(".aider/caches")).mkdir(parents=True)
    (caches / "model_prices_and_context_window.json").write_text('{"none": {}}')
    from aider.main import main

    Path("steps.py").write_text(
        "".join(f"def step_{n}(value):\n    return value + {n}\n\n\n" for n in range(300))
    )
    flags = "--no-git --yes-always --no-check-update --no-analytics --no-show-release-notes --no-pretty"
    flags += (
        f" --no-show-model-warnings --model openai/{RECIPE} --openai-api-base {URL} --openai-api-key none"
    )
    for name, flag in (("edit", "--no-stream"), ("streamed edit", "--stream")):
        Path("greeting.py").write_text("")
        main([*flags.split(), flag, "--read", "steps.py", "--message", "Add a greeting.", "greeting.py"])
        yield name, Path("greeting.py").read_text() == 'print("Hello")\n'


def with_inspect():
    from inspect_ai import Task, eval
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ResponseSchema
    from inspect_ai.scorer import includes
    from inspect_ai.solver import generate, use_tools
    from inspect_ai.tool import ToolDef
    from inspect_ai.util import json_schema

    async def look_up(city: str) -> str:
        return weather(city)

    def scores(target, *solvers, **options):
        task = Task([Sample(ASK, target=target)], solver=[*solvers, generate()], scorer=includes())
        [log] = eval(task, model=f"openai-api/gemento/{RECIPE}", display="none", **options)
        assert log.status == "success", log.error.message
        return log.results.scores[0].metrics["accuracy"].value == 1

    os.environ.update(GEMENTO_BASE_URL=URL, GEMENTO_API_KEY="none")
    yield "chat", scores(CAPITAL)
    yield "stream", scores(CAPITAL, model_args={"stream": True})
    yield "tools", scores(SLEET, use_tools(ToolDef(look_up, "weather", "The weather.", {"city": "A city."})))
    schema = ResponseSchema(name="city", json_schema=json_schema(city_model()))
    yield "schema", scores('"people": 9', response_schema=schema)


def with_lm_eval():
    from lm_eval import simple_evaluate

    Path("peru.jsonl").write_text(json.dumps({"question": ASK, "answer": "The capital is Lima"}))
    task = {
        "task": "peru",
        "dataset_path": "json",
        "dataset_kwargs": {"data_files": "peru.jsonl"},
        "test_split": "train",
        "output_type": "generate_until",
        "doc_to_text": "{{question}}",
        "doc_to_target": "{{answer}}",
        "generation_kwargs": {"until": ["."]},
        "metric_list": [{"metric": "exact_match", "aggregation": "mean", "higher_is_better": True}],
    }
    for kind, path in (("local-chat-completions", "chat/completions"), ("local-completions", "completions")):
        settings = f"model={RECIPE},base_url={URL}/{path},tokenizer_backend=none,tokenized_requests=False"
        found = simple_evaluate(kind, settings, [dict(task)], apply_chat_template="chat" in kind)
        yield path, found["results"]["peru"]["exact_match,none"] == 1


if __name__ == "__main__":
    sys.addaudithook(only_loopback)
    results = list(globals()[f"with_{CLIENT.replace('-', '_')}"]())
    told = ", ".join(name if worked else f"FAILED {name}" for name, worked in results)
    print(f"\n{CLIENT} {version(os.environ['PACKAGE'].partition('[')[0])}: {told}")
    sys.exit(not all(worked for _, worked in results))
