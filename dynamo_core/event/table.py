"""What every table of the event file shares: strict keys, and the kinds of value."""

from collections.abc import Collection, Iterable
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, model_validator

from .names import hint

LARGEST = 1e30
MOST_NAMED = 10

Number = Annotated[float, Field(strict=True, allow_inf_nan=False, ge=-LARGEST, le=LARGEST)]
Positive = Annotated[Number, Field(gt=0)]
NonNegative = Annotated[Number, Field(ge=0)]
Probability = Annotated[Number, Field(gt=0, lt=1)]
Count = Annotated[int, Field(strict=True, gt=0)]
Flag = Annotated[bool, Field(strict=True)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Level = Annotated[Name, BeforeValidator(lambda level: str(level) if type(level) in (int, float) else level)]


class Table(BaseModel):
    """A table of the event file: immutable, and strict about its keys."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _only_known_keys(cls, table: Any) -> Any:
        if isinstance(table, dict):
            refuse_unknown_keys(table, cls.model_fields)
        return table


def refuse_unknown_keys(keys: Iterable[str], known: Collection[str]) -> None:
    if unknown := [key for key in keys if key not in known]:
        named = [f"Unknown key '{key}'. {hint(key, known)}" for key in unknown[:MOST_NAMED]]
        rest = len(unknown) - len(named)
        raise ValueError(" ".join(named) + (f" And {rest:,} more." if rest else ""))
