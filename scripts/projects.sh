# shellcheck shell=bash
# ./dev projects: sets up for tests/projects, which builds other people's programs with the flag.

dev_projects() {
  install_packages python3
  local names
  names=$(python3 -m tests.projects --list "$@")
  if [[ $names == usage:* ]]; then
    echo "$names"
    return
  fi
  install_build_packages
  install_test_clangs
  install_packages autoconf automake catch2 googletest libevent-dev libtool locales-all make \
    meson perl procps tcl
  dev_build
  # shellcheck disable=SC2086 # A name a line.
  fetch_sources build/projects/sources $names
  python3 -m tests.projects "$@"
}
