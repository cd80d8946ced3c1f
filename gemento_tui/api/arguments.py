"""Refusing an argument of the wrong type by name, before it fails deep inside."""

from core.basics.errors import InputError


def require_text(**arguments: object) -> None:
    for name, value in arguments.items():
        if not isinstance(value, str):
            raise InputError(f"{name} must be a string, not {type(value).__name__}.")
