# shellcheck shell=bash
# Formatters and linters. Both entry points take optional paths to limit the files.
# shellcheck disable=SC2154 # packages.sh sets lint_clang and python_tools.

readonly c_family='\.(c|cpp|h)$'
readonly python_files='\.pyi?$'
readonly shell_files='^(dev|\.ci/run|.*\.sh)$'
readonly web_files='^viewer-web/.*\.(css|html|js|tsx?)$'
readonly bpf_files='\.bpf\.c$'
readonly engine_files='^viewer-web/engine/'
# Sample programs are compiled as a user would compile them, so CMake has no command for them.
readonly samples='^(examples|bench|tests/programs|tests/python)/'

# list_files REGEX [PATH...]: the files that git tracks or would track.
list_files() {
  local file
  git ls-files --cached --others --exclude-standard -- "${@:2}" | while read -r file; do
    if [[ $file =~ $1 && -e $file ]]; then echo "$file"; fi
  done
}

with_files() { xargs --no-run-if-empty --delimiter='\n' "$@"; }

web_tool() { (cd viewer-web && "node_modules/.bin/$1" "${@:2}"); }

# A file in a unity build is checked through the unit that includes it.
to_translation_units() {
  local file units
  mapfile -t units < <(grep -oP '"file": "\K[^"]*/Unity/[^"]*' build/compile_commands.json)
  while read -r file; do
    grep -lF "/$file\"" /dev/null "${units[@]}" || echo "$file"
  done | sort -u
}

# tidy [ARGUMENT...]: runs clang-tidy on each file named on standard input, on all cores.
tidy() {
  with_files --max-procs="$(nproc)" -I{} "clang-tidy-$lint_clang" --quiet {} "$@" 2>&1 |
    sed -E '/^[0-9]+ warnings? generated\.$/d'
}

# Most of clang-tidy's time would go to parsing the same few system headers.
# precompile NAME HEADER...
precompile() {
  printf '#include <%s>\n' algorithm array chrono filesystem functional map memory mutex optional \
    set span sstream string thread unordered_map variant vector "${@:2}" >"build/lint-$1.h"
  "clang++-$lint_clang" -std=c++20 -fpch-instantiate-templates -x c++-header "build/lint-$1.h" \
    -o "build/lint-$1.pch"
}

# tidy_units [PATH...]: what CMake compiles.
tidy_units() {
  local units status=0 options=(-p build --checks=-bugprone-suspicious-include)
  # The rest is C, or goes without exceptions or RTTI.
  local usual='\.(cpp|cxx)$' unusual='(^|/)(clang-plugin|runtime/(hooks|heap))/' tests='(^|/)tests/'
  units=$(list_files '\.(c|cpp)$' "$@" | sed -E "\#$samples|$engine_files|$bpf_files#d" |
    to_translation_units | sed "s#^$PWD/##")
  with_header() {
    tidy "${options[@]}" --extra-arg=-include-pch "--extra-arg=$PWD/build/lint-$1.pch" \
      --extra-arg=-Xclang --extra-arg=-fno-validate-pch
  }
  precompile product fmt/format.h && precompile tests fmt/format.h gmock/gmock.h || return
  sed -E "\#$usual#{\#$unusual#!d}; /^$/d" <<<"$units" | tidy "${options[@]}" || status=1
  sed -E "\#$usual#!d; \#$unusual|$tests#d" <<<"$units" | with_header product || status=1
  sed -E "\#$usual#!d; \#$unusual#d; \#$tests#!d" <<<"$units" | with_header tests || status=1
  return "$status"
}

tidy_samples() {
  tidy --checks=-readability-identifier-naming,-bugprone-unchecked-string-to-number-conversion \
    -- -Ibuild/include/hookline -isystem build/workloads/box2d/include "$@"
}

# Runs every checker even after one has failed, so that one run shows all there is to mend.
lint() {
  local failed=()
  say "Linting"
  list_files "$c_family" "$@" | with_files "clang-format-$lint_clang" --dry-run --Werror ||
    failed+=(clang-format)
  list_files "$python_files" "$@" | with_files "$python_tools/ruff" format --quiet --diff ||
    failed+=(ruff-format)
  list_files "$python_files" "$@" | with_files "$python_tools/ruff" check --quiet || failed+=(ruff)
  list_files "$python_files" "$@" | with_files "$python_tools/mypy" --no-error-summary ||
    failed+=(mypy)
  list_files "$shell_files" "$@" | with_files shellcheck --external-sources || failed+=(shellcheck)
  tidy_units "$@" || failed+=(clang-tidy)
  list_files "$samples.*\.c$" "$@" | tidy_samples || failed+=(clang-tidy-c-samples)
  list_files "$samples.*\.cpp$" "$@" | tidy_samples -std=c++20 || failed+=(clang-tidy-c++-samples)
  list_files "$bpf_files" "$@" | tidy --checks=-readability-identifier-naming -- -target bpf -O2 -g \
    -idirafter "/usr/include/$(uname -m)-linux-gnu" || failed+=(clang-tidy-bpf)
  list_files "$engine_files.*\.cpp$" "$@" | tidy -p build/viewer-web/engine ||
    failed+=(clang-tidy-engine)
  if [[ $(list_files "$web_files" "$@") ]]; then
    web_tool prettier --log-level warn --check . || failed+=(prettier)
    web_tool eslint || failed+=(eslint)
    web_tool tsc || failed+=(tsc)
  fi
  ((${#failed[@]} == 0)) || die "lint failed: ${failed[*]} (./dev format mends the formatting)"
}

reformat() {
  list_files "$c_family" "$@" | with_files "clang-format-$lint_clang" -i
  list_files "$python_files" "$@" | with_files "$python_tools/ruff" check --quiet --fix-only
  list_files "$python_files" "$@" | with_files "$python_tools/ruff" format --quiet
  [[ -z $(list_files "$web_files" "$@") ]] || web_tool prettier --log-level warn --write .
}
