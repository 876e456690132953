"""Reading an address's query."""

from collections.abc import Sized

from django.http import QueryDict


def chosen_index(query: QueryDict, name: str, choices: Sized) -> int | None:
    """The choice that a parameter names by its number, if it names one."""
    return {str(index): index for index in range(len(choices))}.get(query.get(name, ""))
