#!/usr/bin/env python3
"""Prints docs/schema.md from trace-db/schema.sql.

SQLite supplies the tables and columns. A comment belongs to the table or column that starts its
line, or continues the comment above it; one between statements is a paragraph.
"""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

SCHEMA = Path(__file__).resolve().parents[1] / "trace-db/schema.sql"
# Apart from the rest, since it is a virtual table unless the import is plain.
ZONE = SCHEMA.parent / "zone/zone.sql"

INTRODUCTION = """\
# Tables and columns

Generated from [schema.sql](../trace-db/schema.sql) by `scripts/schema_page.py > docs/schema.md`.
[database.md](database.md) explains the rows, and [cookbook.md](cookbook.md) has queries.
Times are nanoseconds. A type with `?` may be NULL.
"""


def read_comments(sql: str) -> dict[tuple[str, str], str]:
    """By table and column, where column "" is the table's own and "-" the paragraph before it."""
    comments: dict[tuple[str, str], list[str]] = defaultdict(list)
    table, column = "", ""
    paragraph: list[str] = []
    for line in sql.splitlines():
        code, _, comment = (part.strip() for part in line.partition("--"))
        if start := re.match(r"CREATE TABLE (\w+)", code):
            table, column = start[1], ""
            comments[table, "-"], paragraph = paragraph, []
        elif code:
            column = code.split()[0].strip('",')
        (comments[table, column] if table else paragraph).append(comment)
        if code.endswith(";"):
            table = ""
    return {key: " ".join(filter(None, lines)) for key, lines in comments.items()}


def as_markdown(text: str) -> str:
    return re.sub(r"([|*<\\])", r"\\\1", text)


def describe(sql: str) -> Iterator[str]:
    database = sqlite3.connect(":memory:")
    database.executescript(sql)
    comments = defaultdict(str, read_comments(sql))
    for (table,) in database.execute("SELECT name FROM sqlite_schema WHERE type = 'table'"):
        if paragraph := comments[table, "-"]:
            yield f"## {as_markdown(paragraph.partition('. ')[0].rstrip('.'))}\n"
            if rest := paragraph.partition(". ")[2]:
                yield as_markdown(rest) + "\n"
        yield f"### {table}\n"
        if comments[table, ""]:
            yield as_markdown(comments[table, ""]) + "\n"
        yield "| Column | Type | Meaning |\n|---|---|---|"
        for _, column, kind, required, _, is_key in database.execute(f"PRAGMA table_info({table})"):
            optional = "" if required or is_key else "?"
            meaning = as_markdown(comments[table, column])
            yield f"| `{column}` | {kind.lower()}{optional} | {meaning} |"
        yield ""


def main() -> None:
    schema = SCHEMA.read_text(encoding="utf-8")
    # The opening comment is about the file.
    sql = "-- The capture.\n" + ZONE.read_text(encoding="utf-8") + schema[schema.index("\n\n") :]
    print(INTRODUCTION, *describe(sql), sep="\n", end="")


if __name__ == "__main__":
    main()
