"""A user's query is one statement that only reads.

This is the first of two guards: every connection is read-only as well.
"""

import logging

import sqlglot
from sqlglot import exp

from treeweb.engine.errors import InputError

_WRITING = (exp.DML, exp.DDL, exp.Command, exp.Into, exp.Lock, exp.NextValueFor)

# It warns of each statement that it cannot parse, with the statement's text.
logging.getLogger("sqlglot").setLevel(logging.ERROR)


def checked_query(text: str, dialect: str) -> exp.Query:
    """What runs is written anew from this, so nothing can hide in a comment."""
    try:
        parsed = [s for s in sqlglot.parse(text, dialect) if s and not isinstance(s, exp.Semicolon)]
    except (sqlglot.errors.SqlglotError, RecursionError) as error:
        faults = getattr(error, "errors", None)
        near = faults[0]["highlight"] if faults else text[-40:]
        raise InputError("The query cannot be read near “%(text)s”.", text=near) from None
    if len(parsed) != 1 or not isinstance(parsed[0], exp.Query) or parsed[0].find(*_WRITING):
        raise InputError("A query must be one SELECT statement. TreeWeb only reads.")
    return parsed[0]


def too_powerful() -> InputError:
    return InputError(
        "This connection's account can reach the server's files, so it may not run queries. "
        "Choose a table, or ask an administrator for an account that can only read tables."
    )
