# shellcheck shell=bash
# Fetches the real programs that the tests and the benchmark compile.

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
  mv "$name" ..
}

# fetch_sources FOLDER PACKAGE[=NAME]...: unpacks each one that is missing as FOLDER/NAME.
fetch_sources() {
  local folder=$1 download=$1/download source missing=()
  for source in "${@:2}"; do
    [[ -d $folder/${source#*=} ]] || missing+=("$source")
  done
  ((${#missing[@]})) || return 0
  say "Fetching into $folder the source packages ${missing[*]%=*}"
  rm -rf "$download"
  mkdir -p "$download"/{sources,lists/partial,cache}
  (
    cd "$download" || exit
    write_source_lists sources
    private_apt_get update || say "Some repositories offer no source packages"
    private_apt_get source --download-only --only-source "${missing[@]%=*}"
    for source in "${missing[@]}"; do
      unpack_upstream "${source%=*}" "${source#*=}"
    done
  )
  rm -rf "$download"
}

fetch_workloads() { fetch_sources build/workloads lua5.4=lua box2d; }

# The viewer compiles these to WebAssembly. Its CMakeLists.txt calls this.
fetch_viewer_sources() { fetch_sources build/sources sqlite3 libzstd=zstd; }
