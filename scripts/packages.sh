# shellcheck shell=bash
# Installs what is missing: the distribution's packages, and Python tools under build/.

readonly oldest_clang=18
readonly tested_clangs=(19 22)
readonly python_tools=build/venv/bin
readonly python_pins=(--constraint scripts/requirements.txt --constraint scripts/python-tests.txt)

clang=      # The major that compiles the example and the benchmarks.
lint_clang= # The major of clang-format and clang-tidy.
package_lists_are_fresh=false

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

is_installed() {
  dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
}

refresh_package_lists() {
  "$package_lists_are_fresh" && return
  # An unrelated repository that is broken must not stop the set-up.
  as_root apt-get update -qq || say "Some package lists could not be updated"
  package_lists_are_fresh=true
}

install_packages() {
  command -v apt-get >/dev/null ||
    die "set-up needs Debian or Ubuntu; docs/install.md shows how to build elsewhere"
  local package missing=()
  for package; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "Installing with apt-get: ${missing[*]}"
  refresh_package_lists
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --yes --no-install-recommends "${missing[@]}"
}

# The supported majors that apt knows, oldest first.
offered_clangs() {
  apt-cache search --names-only '^clang-[0-9]+$' |
    awk -F'[- ]' -v oldest="$oldest_clang" '$2 >= oldest { print $2 }' | sort -nu
}

require_offered_clang() {
  [[ $(offered_clangs) ]] || refresh_package_lists
  [[ $(offered_clangs) ]] ||
    die "this distribution has no Clang $oldest_clang or later; Debian 12 and Ubuntu 24.04 do"
}

# Prefers a Clang that is already installed, then a tested one, then the newest.
choose_clang() {
  local major offered candidates
  offered=$(offered_clangs)
  mapfile -t candidates < <(printf '%s\n' "${tested_clangs[@]}" | grep -Fx "$offered"
    tac <<<"$offered")
  for major in "${candidates[@]}"; do
    if is_installed "clang-$major"; then
      echo "$major"
      return
    fi
  done
  echo "${candidates[0]}"
}

install_build_packages() {
  install_packages cmake g++ ninja-build pkg-config libcli11-dev libcpp-httplib-dev libelf-dev \
    libfmt-dev libprotozero-dev libsqlite3-dev libtomlplusplus-dev libxxhash-dev libzstd-dev \
    libvulkan-dev nlohmann-json3-dev python3 zlib1g-dev libbpf-dev libcapstone-dev libdw-dev \
    libutfcpp-dev robin-map-dev
  require_offered_clang
  clang=$(choose_clang)
  install_packages "clang-$clang" "llvm-$clang-dev"
  install_viewer_packages
}

install_viewer_packages() {
  install_packages make tcl wasi-libc xz-utils "lld-$clang" "libc++-$clang-dev-wasm32" \
    "libc++abi-$clang-dev-wasm32" "libclang-rt-$clang-dev-wasm32"
  command -v npm >/dev/null || install_packages npm
}

perf_package() {
  if apt-cache show linux-perf &>/dev/null; then echo linux-perf; else echo linux-tools-generic; fi
}

install_browser() {
  [[ ${HOOKLINE_TEST_BROWSER:-} ]] || install_packages chromium fonts-dejavu-core
}

# A Vulkan driver that needs no GPU, with vkcube and a screen for it.
install_lavapipe() { install_packages mesa-vulkan-drivers vulkan-tools xauth xvfb; }

install_test_clangs() {
  local major majors=("${tested_clangs[@]}") packages=()
  if printf '%s\n' "${majors[@]}" | grep -qvFx "$(offered_clangs)"; then
    mapfile -t majors < <(offered_clangs)
    say "This distribution lacks one of Clang ${tested_clangs[*]}; testing with ${majors[*]}"
  fi
  for major in "${majors[@]}"; do
    packages+=("clang-$major" "llvm-$major-dev" "lld-$major" "libclang-rt-$major-dev")
  done
  lint_clang=${majors[-1]}
  install_packages "${packages[@]}" "clang-format-$lint_clang" "clang-tidy-$lint_clang"
}

install_test_packages() {
  install_build_packages
  install_packages ccache git libgmock-dev libgtest-dev libtool-bin make mold python3-dev \
    python3-venv shellcheck
  if [[ $(uname -m) != aarch64 ]]; then
    install_packages qemu-user binutils-aarch64-linux-gnu \
      "libstdc++-$(/usr/bin/g++ -dumpversion)-dev-arm64-cross"
  fi
  install_lavapipe
  install_packages glslang-tools libxcb1-dev vulkan-validationlayers
  install_test_clangs
}

# Other projects' readers of the exports and the database.
install_consumers() {
  install_packages golang-go sqlite3 valgrind
  [[ -d build/speedscope/dist ]] && return
  # Later releases no longer have the importer in a bundle of its own.
  local package=speedscope@1.20.0 archive
  say "Fetching with npm into build/speedscope: $package"
  mkdir -p build/speedscope
  archive=$(cd build/speedscope && npm pack --silent "$package")
  tar --extract --file "build/speedscope/$archive" --strip-components=1 -C build/speedscope
}

pip_install() {
  "$1/bin/python" -m pip install --quiet --disable-pip-version-check "${@:2}"
}

# uv installs in a fraction of pip's time.
run_uv() { "$python_tools/uv" --quiet --no-python-downloads "$@"; }
uv_install() { run_uv pip install --python "$1" "${python_pins[@]}" "${@:2}"; }

install_python_tools() {
  local environment=${python_tools%/bin}
  cmp -s scripts/requirements.txt "$environment/requirements.txt" && return
  say "Installing from PyPI into $environment: $(grep -v '^#' scripts/requirements.txt | xargs)"
  python3 -m venv "$environment"
  pip_install "$environment" "${python_pins[@]}" uv
  uv_install "$environment" --requirement scripts/requirements.txt
  cp scripts/requirements.txt "$environment/"
}
