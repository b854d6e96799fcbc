# shellcheck shell=bash
# Fetches the real programs that the tests and the benchmark compile, into build/workloads/.

# The machine's own repositories, with their keys, as sources of source packages.
write_source_lists() {
  local folder=$1 main parts list
  eval "$(apt-config shell main Dir::Etc::SourceList/f parts Dir::Etc::SourceParts/d)"
  for list in "$main" "$parts"/*.list "$parts"/*.sources; do
    [[ -r $list ]] || continue
    sed -E '/^\s*deb-src\s/d; s/^\s*deb\s/deb-src /; s/^Types:.*/Types: deb-src/' "$list" \
      >"$folder/${list##*/}"
  done
}

# apt-get with its lists and state in the current folder: it needs no root and changes nothing else.
private_apt_get() {
  apt-get -qq -oDir::Etc::SourceList=/dev/null -oDir::Etc::SourceParts="$PWD/sources" \
    -oDir::State::Lists="$PWD/lists" -oDir::Cache="$PWD/cache" -oAPT::Sandbox::User="$(id -un)" "$@"
}

# Unpacks the upstream archive alone, since Debian's patches tie Lua to Debian's build scripts.
unpack_upstream() {
  local package=$1 name=$2
  mkdir "$name"
  tar --extract --file "$package"_*.orig.tar.?z --strip-components=1 --no-same-owner -C "$name"
  rm -rf "../$name"
  mv "$name" ..
}

fetch_workloads() {
  [[ -d build/workloads/lua/src && -d build/workloads/box2d/src ]] && return
  say "Fetching the source packages lua5.4 and box2d into build/workloads"
  local download=build/workloads/download
  rm -rf "$download"
  mkdir -p "$download"/{sources,lists/partial,cache}
  (
    cd "$download" || exit
    write_source_lists sources
    private_apt_get update || say "Some repositories offer no source packages"
    private_apt_get source --download-only --only-source lua5.4 box2d
    unpack_upstream lua5.4 lua
    unpack_upstream box2d box2d
  )
  rm -rf "$download"
}
