#!/usr/bin/env python3
"""Prints docs/cli.md from the help of the hookline executable that it is given."""

import argparse
import re
import subprocess
from collections.abc import Iterator

INTRODUCTION = """\
# Commands and options

Generated from each command's `--help` by `scripts/cli_page.py build/bin/hookline > docs/cli.md`.

- Commands that read a capture take a trace or a database, and tell them apart by content. A trace
  is [imported on demand](database.md#import-on-demand).
- SEL and FUNC are [selectors](recording.md#selectors).
- TIME is a number and a unit: `ns`, `us` or `µs`, `ms`, `s`, `min` or `h`, in any letter case, with
  or without a space. A decimal comma works (`16,6ms`) unless it could mark thousands (`1,500ms`).
- An option's default follows it in brackets.
- An error prints one line on standard error and exits 2.
"""


def read_help(*words: str) -> str:
    return subprocess.check_output([*words, "--help"], encoding="utf-8")


def without_help_option(usage: str) -> str:
    return re.sub(r"(?m)^  -h,--help .*\n", "", usage).replace("Options:\n\n", "").strip()


def describe(hookline: str) -> Iterator[str]:
    listing = read_help(hookline).partition("Subcommands:\n")[2].partition("\n\n")[0]
    summaries = dict(re.findall(r"(?m)^  (\S+) +(.+)$", listing))
    if not summaries:
        raise SystemExit(f"{hookline} --help lists no commands")
    yield "| Command | Does |\n|---|---|"
    for command, summary in summaries.items():
        yield f"| [`{command}`](#{command}) | {summary} |"
    for command, summary in summaries.items():
        usage = without_help_option(read_help(hookline, command).removeprefix(summary))
        yield f"\n## {command}\n\n```\n{usage}\n```"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hookline", help="such as build/bin/hookline")
    print(INTRODUCTION, *describe(parser.parse_args().hookline), sep="\n")


if __name__ == "__main__":
    main()
