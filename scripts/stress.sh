# shellcheck shell=bash
# The long checks: sanitizers, fuzzers, faults and the soak. docs/testing.md describes them.
# shellcheck disable=SC2154 # packages.sh sets clang.

readonly sanitized_build=build-asan
readonly thread_sanitized_build=build-tsan

# build_sanitized FOLDER SANITIZERS TARGET...
build_sanitized() {
  say "Building $1/"
  CC=clang-$clang CXX=clang++-$clang cmake -S . -B "$1" -G Ninja --log-level=NOTICE \
    -DHOOKLINE_BUILD_TESTS=ON -DHOOKLINE_BUILD_VIEWER=OFF -DHOOKLINE_SANITIZE="$2"
  cmake --build "$1" --parallel "$(nproc)" --target "${@:3}"
}

# One folder serves the tests and the fuzzers.
build_with_address_sanitizer() {
  build_sanitized "$sanitized_build" address,undefined,fuzzer-no-link "$@"
}

build_tests() {
  install_test_packages
  configure -DHOOKLINE_BUILD_TESTS=ON
  cmake --build build --parallel "$(nproc)" --target "$@"
}

dev_sanitize() {
  install_test_packages
  install_consumers
  fetch_workloads
  build_sanitized "$thread_sanitized_build" thread ring_test
  say "Testing the ring under ThreadSanitizer"
  ctest --test-dir "$thread_sanitized_build/tests/ring" --tests-regex '^Ring\.' \
    --output-on-failure --no-tests=error

  build_with_address_sanitizer all
  ln -sfn ../build/workloads "$sanitized_build/workloads"
  say "Testing everything under AddressSanitizer and UndefinedBehaviorSanitizer"
  # AddressSanitizer holds freed memory back, so memory cannot be flat.
  ctest --test-dir "$sanitized_build" --parallel "$(nproc)" --exclude-regex InFlatMemory \
    --output-on-failure --no-tests=error
}

dev_fuzz() {
  local seconds=${1:-60} fuzzer corpus
  [[ $seconds =~ ^[1-9][0-9]*$ ]] || die "fuzz takes the seconds for each fuzzer, not '$seconds'"
  install_test_packages
  build_with_address_sanitizer fuzzers
  for fuzzer in "$sanitized_build"/tests/fuzz/*_fuzzer; do
    say "Fuzzing for $seconds s with $fuzzer"
    corpus=$fuzzer-corpus
    mkdir -p "$corpus"
    # In memory, because each import ends by waiting for the disk.
    TMPDIR=/dev/shm "$fuzzer" -max_total_time="$seconds" -max_len=4096 -timeout=60 -verbosity=0 \
      -print_final_stats=1 -artifact_prefix="$fuzzer-" "$corpus"
  done
}

dev_faults() {
  build_tests faults_test
  HOOKLINE_TEST_ROUNDS=${1:-200} build/tests/faults/faults_test
}

dev_soak() {
  build_tests soak_test
  build/tests/faults/soak_test
}
