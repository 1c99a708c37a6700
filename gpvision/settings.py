"""Validated settings: one dataclass field gives a parameter's check, its message and its documentation."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, fields
from functools import cache
from typing import Annotated, Any, ClassVar, Self, dataclass_transform

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError
from pydantic_core import ErrorDetails, to_json

from gpvision.errors import InputError, unknown

Count = Annotated[int, Field(ge=1)]
Natural = Annotated[int, Field(ge=0)]
Positive = Annotated[float, Field(gt=0)]
NonNegative = Annotated[float, Field(ge=0)]
Fraction = Annotated[float, Field(ge=0, le=1)]


@dataclass_transform(kw_only_default=True, eq_default=False)
class Settings:
    """Subclasses are keyword-only dataclasses, and so fit scikit-learn's `get_params` and `clone`.

    A string below a field documents it. A `check` method may raise ValueError about several fields at once.
    """

    __dataclass_fields__: ClassVar[dict[str, Any]]
    __pydantic_config__: ClassVar = ConfigDict(extra="forbid", allow_inf_nan=False)

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        dataclass(kw_only=True, eq=False, repr=cls.__repr__ is object.__repr__)(cls)

    def check(self) -> None:
        """Raise ValueError if the fields do not go together."""

    def settings(self) -> dict[str, Any]:
        """The fields as plain JSON values."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return json.loads(_as_json(values))

    @classmethod
    def parse(cls, values: Mapping[str, Any], where: str = "", context: Any = None) -> Self:
        """Build from plain values, or raise one InputError that names the key, prefixed by `where`."""
        try:
            # Strict JSON takes a list for a tuple and 1 for 1.0, but neither true nor "30" for a number.
            parsed = _adapter(cls).validate_json(_as_json(values), strict=True, context=context)
            parsed.check()
        except ValidationError as error:
            cause = error.errors()[0].get("ctx", {}).get("error")
            kind = type(cause) if isinstance(cause, InputError) else InputError
            raise kind("; ".join(cls._explain(error.errors(), where))) from None
        except ValueError as error:
            raise InputError(f"{where}: {error}" if where else str(error)) from None
        return parsed

    @classmethod
    def taken_from(cls, source: "Settings", **changes: Any) -> Self:
        """Validated settings of this class, from those of its fields that `source` has too."""
        values = {each.name: getattr(source, each.name) for each in fields(cls) if hasattr(source, each.name)}
        return cls.parse(values | changes)

    @classmethod
    def _explain(cls, errors: list[ErrorDetails], where: str) -> Iterator[str]:
        misspelt = [error for error in errors if error["type"] == "unexpected_keyword_argument"]
        for error in misspelt or errors[:1]:
            keys = [*([where] if where else []), *map(str, error["loc"])]
            if misspelt and len(error["loc"]) == 1:
                problem = unknown("key", keys[-1], (field.name for field in fields(cls)))
                yield f"{where}: {problem}" if where else str(problem)
            elif misspelt:
                yield f"{'.'.join(keys)}: unknown key"
            elif error["type"] == "missing":
                yield f"{'.'.join(keys)} is missing"
            elif error["type"] == "value_error":
                yield f"{'.'.join(keys)}: {error['ctx']['error']}"
            else:
                yield f"{'.'.join(keys)}: {error['msg'].lower()}, not {error['input']!r}"


def _as_json(values: Mapping[str, Any]) -> bytes:
    return to_json(values, fallback=_plain)


def _plain(value: Any) -> Any:
    """NumPy's scalars and arrays, as a grid search passes them."""
    if not hasattr(value, "tolist"):
        raise ValueError(f"{value!r} is not a number, text, list or mapping")
    return value.tolist()


_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)
