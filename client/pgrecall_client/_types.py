"""What the generated models are built on."""

from collections.abc import Iterator
from datetime import date, datetime
from typing import Any

from pydantic import BaseModel, ConfigDict

Moment = str | date | datetime


class Model(BaseModel):
    """Keys that a later service adds are kept, in `model_extra`."""

    model_config = ConfigDict(extra="allow", validate_by_name=True, defer_build=True)

    def __repr_args__(self) -> Iterator[tuple[str | None, Any]]:
        """Leaves out what is absent, and a new key, which must not reach a log."""
        return ((name, value) for name, value in super().__repr_args__() if value is not None and name != "key")
