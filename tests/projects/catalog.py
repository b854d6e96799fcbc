"""The projects, each with the commands that its own instructions give."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Project:
    name: str  # Of Debian's source package.
    clang: int
    # Shell commands. The compiler and the flag come in CC, CXX, CFLAGS, CXXFLAGS and LDFLAGS.
    build: str
    suite: str
    options: str = "-O2"  # For compiling and linking, beside the flag.


AUTOTOOLS = "autoreconf --force --install && ./configure && make -j$JOBS && make check TESTS="
CTEST = "ctest --test-dir out --output-on-failure --no-tests=error"

# Left out: 00-startup looks up a host name, issue_67 and stats-conns listen on every interface, as
# the separate program `testapp` does, and whitespace examines a git checkout.
MEMCACHED_TESTS = "$(ls t/*.t | grep -Ev '/(00-startup|issue_67|stats-conns|whitespace)[.]t')"

# Its test of exported names predates an `nm` that prints versions, and fails in a plain build too.
MEND_JANSSON = "sed -i 's/nm -D /&--without-symbol-versions /' test/suites/api/check-exports"

# Its search for a free port would listen on every interface.
MEND_REDIS = "sed -i 's/-server 127.0.0.1 /-server none -myaddr 127.0.0.1 /' tests/support/util.tcl"

# The whole suite takes far longer. These have threads, forks, Lua's longjmp and crash handlers.
REDIS_UNITS = [
    *(f"unit/{name}" for name in ["lazyfree", "other", "pubsub", "scripting", "type/string"]),
    *(f"integration/{name}" for name in ["logging", "rdb"]),
]
REDIS_SUITE = (
    "./runtest --clients 2 --config io-threads 2 --config io-threads-do-reads yes"
    " --skiptest 'allow-stale shebang flag'"  # It connects to a port that is not its own.
    + "".join(f" --single {unit}" for unit in REDIS_UNITS)
)

PROJECTS = [
    Project("jansson", 19, f"{MEND_JANSSON} && {AUTOTOOLS}", "make check"),
    Project(
        "libconfig",
        19,
        "./configure && make -j$JOBS && make check TESTS=",
        # Only its examples use its C++ library. The fourth throws, and is meant to fail.
        "make check && cd examples/c++ && ./example1 && ./example2 && ./example3"
        " && ./example4 2>&1 | grep '^Parse error'",
    ),
    Project("libonig", 22, AUTOTOOLS, "make check"),
    Project(
        "memcached",
        19,
        "./configure --disable-docs && make -j$JOBS",
        # These tests mostly sleep.
        f"prove -j8 {MEMCACHED_TESTS}",
    ),
    Project("redis", 19, f"{MEND_REDIS} && make -j$JOBS", REDIS_SUITE),
    Project("lz4", 22, "make -j$JOBS lz4 && make -C tests lz4 datagen", "make check"),
    Project(
        "pugixml",
        19,
        "cmake -B out -G Ninja -DPUGIXML_BUILD_TESTS=ON -DBUILD_SHARED_LIBS=ON"
        " && cmake --build out -j$JOBS",
        CTEST,
    ),
    Project(
        "yaml-cpp",
        22,
        # Debian takes the bundled GoogleTest out.
        "ln -s /usr/src/googletest test/gtest-1.10.0"
        " && cmake -B out -G Ninja -DYAML_BUILD_SHARED_LIBS=ON && cmake --build out -j$JOBS",
        CTEST,
    ),
    Project(
        "tomlplusplus",
        22,
        "meson setup out -Dbuild_tests=true -Dbuild_lib=true -Duse_vendored_libs=false"
        " && meson compile -C out -j$JOBS",
        "meson test -C out --no-rebuild --timeout-multiplier 0 --print-errorlogs",
    ),
]
