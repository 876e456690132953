from typing import Any

import msgspec
from django.db import models


class JSONText(models.Field):
    """JSON kept as text. PostgreSQL's own JSON type reorders keys and refuses a NUL in a string."""

    def get_internal_type(self) -> str:
        return "TextField"

    def get_prep_value(self, value: Any) -> str | None:
        return None if value is None else msgspec.json.encode(value).decode()

    def from_db_value(self, value: str | None, *_: Any) -> Any:
        return None if value is None else msgspec.json.decode(value)
