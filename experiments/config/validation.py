"""Turns pydantic's findings into one message that names the setting and what is wrong with it."""

from collections.abc import Iterator
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from engine.errors import InputError, suggest
from engine.settings import fields_of

_WANTED = {
    "int_type": "a whole number",
    "float_type": "a number",
    "bool_type": "true or false",
    "string_type": "text",
    "list_type": "a list",
    "dict_type": "a table of settings",
    "model_type": "a table of settings",
    "finite_number": "a finite number",
}
_BOUNDS = {"ge": "at least", "le": "at most", "gt": "above", "lt": "below"}


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for part in get_args(annotation):
        yield from _models_in(part)


def dotted_keys(model: type[BaseModel]) -> Iterator[str]:
    for key, field in fields_of(model).items():
        yield key
        if isinstance(field.annotation, type) and issubclass(field.annotation, BaseModel):
            yield from (f"{key}.{inner}" for inner in dotted_keys(field.annotation))


def _unknown(model: type[BaseModel], path: list[str]) -> str:
    *sections, key = path
    if elsewhere := [known for known in dotted_keys(model) if known.rpartition(".")[2] == key.lower()]:
        return f"unknown setting. Did you mean {elsewhere[0]}?"
    for section in sections:
        if section in fields_of(model):
            model = next(_models_in(fields_of(model)[section].annotation), model)
    return f"unknown setting. {suggest(key, fields_of(model))}"


def validate[M: BaseModel](model: type[M], data: Any, prefix: str = "") -> M:
    try:
        return model.model_validate(data)
    except ValidationError as failure:
        # A misspelt key also leaves the right one missing, and is the better thing to say.
        error = min(failure.errors(), key=lambda error: error["type"] != "extra_forbidden")
    path = [part for part in error["loc"] if isinstance(part, str) and not part.startswith("<")]
    kind, context, given = error["type"], error.get("ctx", {}), repr(error["input"])[:60]
    if kind == "extra_forbidden":
        message = _unknown(model, path)
    elif kind == "missing":
        message = "this setting is required."
    elif kind == "value_error":
        message = str(context["error"])
    elif kind == "literal_error" and "<word>" in error["loc"]:
        message = f'must be a number, a schedule or "1/n", not {given}.'
    elif kind == "literal_error":
        message = f"must be {context['expected']}, not {given}."
    elif kind in _WANTED:
        message = f"must be {_WANTED[kind]}, not {given}."
    elif bound := next((name for name in _BOUNDS if name in context), None):
        message = f"must be {_BOUNDS[bound]} {context[bound]:,.10g}, not {given}."
    else:
        message = f"{error['msg'][0].lower()}{error['msg'][1:]}."
    raise InputError(
        message if message.endswith((".", "?")) else f"{message}.", ".".join([prefix, *path]).strip(".")
    )
