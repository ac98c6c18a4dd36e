"""Structured replies: a strict schema goes out, and what comes back is read leniently."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Annotated, Any, TypeVar

import json_repair
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, WrapValidator

from deep_tui.strings import one_line

T = TypeVar("T", bound=BaseModel)
_LONGEST = {"title": 100, "queries": 100, "options": 60, "intent": 160, "reason": 160}


class Reply(BaseModel):
    """A field with no default is one without which the reply is of no use."""

    model_config = ConfigDict(frozen=True, defer_build=True, coerce_numbers_to_str=True)


def _unbracketed(value: Any) -> Any:
    return value.strip("[] ") if isinstance(value, str) else value


Line = Annotated[str, BeforeValidator(lambda value: value or ""), AfterValidator(lambda text: one_line(text, 400))]
Number = Annotated[int, BeforeValidator(_unbracketed), Field(json_schema_extra={"numbers_an_item": True})]
"""An item's number in the prompt, from 1. The schema lists those that were shown."""


def at_most(count: int) -> Any:
    """Bounds a list. In the reply, entries past the bound and broken ones beside good ones are left out."""

    def keep_good(value: Any, validate: Any) -> Any:
        good = []
        entries = value if isinstance(value, list) else [value] if value else []
        for entry in entries:
            try:
                good += validate([entry])
            except ValidationError:
                continue
        return tuple(good[:count]) if good else validate(entries[:1])

    class Bound(WrapValidator):
        def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> Any:
            return {**handler(schema), "maxItems": count}

    return Bound(keep_good)


@cache
def _schema_of(reply: type[BaseModel]) -> dict[str, Any]:
    return reply.model_json_schema()


def strict_schema(
    reply: type[BaseModel], shown: int, choices: Mapping[str, Sequence[str]], *, bounded: bool = False
) -> dict[str, Any]:
    """In the subset that providers can enforce: no references or defaults, and every field required.

    `bounded` limits short strings too. Only Ollama enforces that, and its small models need it most.
    """
    root = _schema_of(reply)

    def convert(node: dict[str, Any], name: str) -> dict[str, Any]:
        if "$ref" in node:
            return convert(root["$defs"][node["$ref"].rpartition("/")[2]], name)
        strict: dict[str, Any] = {key: node[key] for key in ("type", "enum", "maxItems") if key in node}
        if "properties" in node:
            fields = {key: convert(value, key) for key, value in node["properties"].items()}
            strict |= {"properties": fields, "required": list(fields), "additionalProperties": False}
        elif "items" in node:
            strict["items"] = convert(node["items"], name)
        elif "anyOf" in node:
            strict["anyOf"] = [convert(option, name) for option in node["anyOf"]]
        elif "const" in node:
            strict["enum"] = [node["const"]]
        elif node.get("numbers_an_item") and shown:
            strict["enum"] = list(range(1, shown + 1))
        elif choices.get(name):
            strict["enum"] = list(choices[name])
        elif bounded and node.get("type") == "string" and name in _LONGEST:
            strict["maxLength"] = _LONGEST[name]
        return strict

    return convert(root, "")


def read_reply(text: str, reply: type[T]) -> T:
    """Finds the JSON among prose or fences and repairs it. Raises ValueError if it is not what was asked for."""
    try:
        found = json_repair.loads(text)
    except RecursionError:
        found = None
    candidates = [*reversed(found)] if isinstance(found, list) else [found]
    if found and isinstance(found, list):  # a bare list is meant as the first field
        candidates.append({next(iter(reply.model_fields)): found})
    for candidate in candidates:
        try:
            return reply.model_validate(candidate)
        except ValidationError:
            continue
    raise ValueError("the reply is not the JSON that was asked for")
