#!/usr/bin/env bash
# Usage: bare_guard.sh OUTPUT COMPILER ARGUMENT...
# Compiles for x86-64 with one test of one shared byte, and a branch, at the start of each function:
# the least that can switch a function on without patching its code.
set -euo pipefail
# shellcheck disable=SC2016 # The dollar is the assembler's.
"${@:2}" -S -o - |
  sed -e '1i .comm bare_guard,1\n.hidden bare_guard' \
    -e '/\.cfi_startproc/a testb $1, bare_guard(%rip)\njnz .' |
  "$2" -x assembler -c - -o "$1"
