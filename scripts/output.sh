# shellcheck shell=bash
# What ./dev tells the user.

say() { printf '\n==> %s\n' "$*" >&2; }

die() {
  printf 'dev: %s\n' "$*" >&2
  exit 2
}

# Prints a command and runs it.
show() {
  printf '\n$ %s\n' "$*" >&2
  "$@"
}
