"""Reading calls that a model wrote as text, because the server did not know its format or it strayed.

Model families differ in the mark that opens a call, and in its body: JSON, XML parameters or Python syntax.
Any body is read after any mark. With no mark, only a call of a known name counts: the rest is an answer.
"""

import ast
import difflib
import json
import re
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

from core.basics.errors import UnusableReplyError
from core.model.base import ToolRequest
from core.text.json_reader import read_object
from core.text.strings import storable_json

Schemas = Mapping[str, Mapping[str, Any]]
"""The parameters of each function on offer, by name."""

_TAGS = "(?:tool|function)_calls?"
_OPENING = rf"<{_TAGS}>|<\|(?:tool_call(?:_start)?|python_tag)\|?>|\[TOOL_CALLS\]|(?=<function=)"
_CLOSING = rf"</(?:{_TAGS}|function)>|<tool_call\|>|<\|(?:tool_call_end|eom_id)\|>"
# A mark just after a backtick is being talked about.
_MARK = re.compile(rf"(?<!`)(?:{_OPENING}|(?P<closing>{_CLOSING}))")
_NAMED = re.compile(
    r"(?:<function=(?P<tagged>[^<>\s]+)>|(?P<bare>[\w.-]+)(?:\[CALL_ID\]\w+)?(?:\[ARGS\]|\s*(?=\{)))"
)
_PARAMETER = re.compile(r"<parameter=([^<>\s]+)>\n?(.*?)\n?(?:</parameter>|(?=<parameter=)|\Z)", re.DOTALL)
_FENCED = re.compile(r"```\w*\n(.*?)```", re.DOTALL)
_CALL_LIST = re.compile(r"^\[\s*[\w.]+\(", re.MULTILINE)
_JSON_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"?|[{}]', re.DOTALL)
_BRACKETS = {"{": _JSON_TOKEN, "(": re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|[()]""", re.DOTALL)}
_CALL_START = re.compile(r"\{|(?<![\w.])[\w.]++\(")
_HEAD = re.compile(r"(?:<function=[^<>\s]+>|[\w\]])\s*\Z")
_BETWEEN = re.compile(r"\0(?:[\s,;[\]]*\0)*")
_XML_CALL = re.compile(r"<parameter=[^<>\s]+>.*?(?:</parameter>|(?=<parameter=|</function>)|\Z)", re.DOTALL)
_MARKUP = re.compile(
    rf"<function=[^<>\s]+>|(?:{_OPENING})(?:\s*[\w.-]+(?:\[CALL_ID\]\w+)?(?:\[ARGS\]|\s*(?=\0)))?|{_CLOSING}|```\w*"
)
_NAME_KEYS = ("name", "tool", "tool_name", "function")
_ARGUMENT_KEYS = ("arguments", "args", "parameters", "input")
_WRAPPER_KEYS = ("function", "function_call", "tool_call", "tool_calls", "calls")
_CALL_KEYS = {*_NAME_KEYS, *_ARGUMENT_KEYS, "id", "type"}
_JSON_WORDS = {"true": True, "false": False, "null": None}
_MOST_OBJECTS = 200
_LONGEST_PYTHON = 20_000
_MISSPELT = 0.85
_UNREADABLE = "its tool call could not be read"


def written_calls(text: str, schemas: Schemas, *, expected: bool = False) -> list[ToolRequest]:
    """The calls in a text. `expected`: a JSON call was asked for. Broken markup is an unusable reply."""
    return [call.replace(name=_own_name(call.name, schemas)) for call in _read(text, schemas, expected)]


def words_around(text: str, schemas: Schemas) -> list[str]:
    """What a text says before, between and after its calls. Only markup is taken out: no prose is read."""
    if any(_MARK.search(value) for value in _XML_CALL.findall(text)):
        return [text, text]
    text, kept, end = _XML_CALL.sub("\0", text.replace("\0", " ")), "", 0
    while start := _CALL_START.search(text, end):
        stop, unclosed = _closing(text, start.end() - 1)
        if unclosed and (mark := _MARK.search(text, start.end())):
            stop = mark.start()
        before, source = text[end : start.start()], text[start.start() : stop]
        kept, end = kept + before + ("\0" if _is_call(source, before, schemas) else source), stop
    return [part.strip(" \t\r\n,;[]") for part in _BETWEEN.split(_MARKUP.sub("\0", kept + text[end:]))]


def _is_call(source: str, before: str, schemas: Schemas) -> bool:
    """Whether something in brackets is a call or a call's arguments, and holds no other call inside."""
    if _marks(source):
        return False
    if not source.startswith("{"):
        return bool(_python_calls(source, schemas, sure=True))
    return bool(_HEAD.search(before[-200:]) or _calls_in(next(_objects(source)), schemas, sure=True))


def _marks(text: str) -> list[re.Match[str]]:
    """Without those inside a whole JSON object, where they are a part of some string."""
    marks, end = list(_MARK.finditer(text)), 0
    for _ in range(_MOST_OBJECTS if marks else 0):
        if (start := text.find("{", end)) < 0:
            break
        try:
            end = json.JSONDecoder(strict=False).raw_decode(text, start)[1]
            marks = [mark for mark in marks if not start < mark.start() < end]
        except (ValueError, RecursionError):
            end = start + 1
    return marks


def _closing(text: str, start: int) -> tuple[int, int]:
    """Just past the bracket that closes the one at `start`, or else the end; and how many are left open."""
    depth = 0
    for token in _BRACKETS[text[start]].finditer(text, start):
        depth += (token[0] in "{(") - (token[0] in "})")
        if not depth:
            return token.end(), 0
    return len(text), depth


def opening_call(text: str, schemas: Schemas) -> str:
    """The whole JSON call that a text begins with, if any, without what follows it."""
    body = re.sub(rf"\A\s*(?:{_OPENING})?\s*", "", text)
    try:
        found, end = json.JSONDecoder().raw_decode(body)
    except (ValueError, RecursionError):
        return ""
    return body[:end] if isinstance(found, dict) and _calls_in(found, schemas, sure=False) else ""


def _own_name(name: str, schemas: Schemas) -> str:
    """A server may have been given `math_sum` for `math.sum`, since some allow no dot in a name."""
    alike = (own for own in schemas if re.sub(r"[^\w-]", "_", own, flags=re.ASCII) == name)
    return name if name in schemas else next(alike, name)


def _read(text: str, schemas: Schemas, expected: bool) -> list[ToolRequest]:
    marks = _marks(text)
    if not marks:
        return _json_calls(text, schemas, sure=expected) or _unmarked_python(text, schemas)
    # Some servers swallow the opening mark, and leave the closing one.
    calls = _json_calls(text[: marks[0].start()], schemas, sure=True) if marks[0]["closing"] else []
    for mark, end in zip(marks, [*(mark.start() for mark in marks[1:]), len(text)], strict=True):
        if not mark["closing"] and (body := text[mark.end() : end].strip()):
            if not (found := _marked_calls(body, schemas)):
                raise UnusableReplyError(_UNREADABLE)
            calls += found
    if not calls:
        raise UnusableReplyError(_UNREADABLE)
    return calls


def _marked_calls(body: str, schemas: Schemas) -> list[ToolRequest]:
    if not (named := _NAMED.match(body)):
        return _python_calls(body, schemas, sure=True) or _json_calls(body, schemas, sure=True)
    rest = body[named.end() :].strip()
    arguments = next(_objects(rest), None) if rest.startswith("{") else dict(_PARAMETER.findall(rest))
    if arguments is None or (rest and not arguments and not rest.startswith("{")):
        return []
    return [ToolRequest(name=named["tagged"] or named["bare"], arguments=arguments)]


def _is_offered(name: str, schemas: Schemas) -> bool:
    return bool(difflib.get_close_matches(_own_name(name, schemas), schemas, n=1, cutoff=_MISSPELT))


def _json_calls(text: str, schemas: Schemas, *, sure: bool) -> list[ToolRequest]:
    objects = list(_objects(text))
    if sure and None in objects:  # The others alone would pass for the whole reply.
        raise UnusableReplyError(_UNREADABLE)
    return [call for found in objects for call in _calls_in(found, schemas, sure)]


def _objects(text: str) -> Iterator[dict[str, Any] | None]:
    """Each outermost pair of braces as an object, or None where it is not one."""
    end = 0
    for _ in range(_MOST_OBJECTS):
        if (start := text.find("{", end)) < 0:
            return
        end, depth = _closing(text, start)
        source = text[start:end].rstrip()
        if not source.endswith("}"):  # A forgotten brace can be added, but not the rest of a value.
            yield None
        else:
            yield read_object(source + "}" * depth) if source[1:-1].strip() else {}


def _calls_in(value: object, schemas: Schemas, sure: bool) -> list[ToolRequest]:
    if isinstance(value, list):
        return [call for item in value for call in _calls_in(item, schemas, sure)]
    if not isinstance(value, dict):
        return []
    fields = {key.lower(): item for key, item in value.items()}
    name = next((fields[key] for key in _NAME_KEYS if isinstance(fields.get(key), str)), None)
    if name is None:
        return _calls_in([fields[key] for key in _WRAPPER_KEYS if key in fields], schemas, sure)
    arguments = next((fields[key] for key in _ARGUMENT_KEYS if key in fields), None)
    others = {key: item for key, item in value.items() if key.lower() not in _CALL_KEYS}
    if not sure:
        # An answer may have a `name` of its own, and even a tool's.
        has_arguments = arguments is not None or (name in schemas and not schemas[name].get("required"))
        is_call = (has_arguments and not others) if "name" in fields else (has_arguments or bool(others))
        if not (is_call and _is_offered(name, schemas)):
            return []
    return [ToolRequest(name=name, arguments=others if arguments is None else arguments)]


def _unmarked_python(text: str, schemas: Schemas) -> list[ToolRequest]:
    """Calls that are the whole of the text, of a code block, or of a list that starts a line."""
    sources = _FENCED.findall(text)
    if not sources:
        listed = _CALL_LIST.search(text)
        sources = [text[listed.start() : text.rfind("]") + 1] if listed else text]
    return [call for source in sources for call in _python_calls(source, schemas, sure=False)]


def _python_calls(source: str, schemas: Schemas, *, sure: bool) -> list[ToolRequest]:
    """The source is only parsed: an argument that is not a literal makes the call unreadable."""
    if len(source) > _LONGEST_PYTHON:
        return []
    try:
        with warnings.catch_warnings(action="ignore"):  # Of odd escapes, which would reach the terminal.
            statements = ast.parse(source.strip()).body
        values = [statement.value if isinstance(statement, ast.Expr) else None for statement in statements]
        nodes = [node for v in values for node in (v.elts if isinstance(v, ast.List | ast.Tuple) else [v])]
        calls = [
            (_own_name(ast.unparse(node.func), schemas), node) for node in nodes if isinstance(node, ast.Call)
        ]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []
    if len(calls) < len(nodes) or not (sure or any(name in schemas for name, _ in calls)):
        return []
    try:
        return [
            ToolRequest(name=name, arguments=_literals(call, schemas.get(name, {}))) for name, call in calls
        ]
    except (ValueError, TypeError, RecursionError):
        raise UnusableReplyError("the arguments of its tool call were not plain, named values") from None


class _JsonWords(ast.NodeTransformer):
    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Constant(_JSON_WORDS[node.id]) if node.id in _JSON_WORDS else node


def _literals(call: ast.Call, schema: Mapping[str, Any]) -> Any:
    names = list(schema.get("properties") or ())[: len(call.args)]
    nodes = [*zip(names, call.args, strict=True), *((one.arg, one.value) for one in call.keywords)]
    if any(name is None for name, _ in nodes):
        raise ValueError("** has no name")
    values = {name: ast.literal_eval(_JsonWords().visit(node)) for name, node in nodes}
    return storable_json(json.loads(json.dumps(values)))
