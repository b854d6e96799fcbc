# shellcheck shell=bash
# Packs, installs and tests the Python package. Environments lie outside the checkout.
# shellcheck disable=SC2154 # packages.sh sets clang, python_pins and python_tools.

# install_wheel ENVIRONMENT: a new one, with a wheel of what build/ holds. It compiles nothing.
install_wheel() {
  say "Packing build/ as a wheel, and installing it into $1"
  run_uv build --wheel --clear --out-dir build/wheel --python "$python_tools/python" \
    -Ccmake.source-dir=py/prebuilt -Ccmake.define.HOOKLINE_BUILD="$PWD/build" &&
    run_uv venv --clear --python "$python_tools/python" "$1" &&
    uv_install "$1" build/wheel/*.whl
}

# in_environment ENVIRONMENT COMMAND...: with bytecode kept, or each process would compile pandas.
in_environment() {
  PATH=$1/bin:$PATH HOOKLINE_TEST_CLANG=clang-$clang PYTHONDONTWRITEBYTECODE='' "${@:2}"
}

# Before any extra is installed, which shows that the package declares all that it needs.
test_fresh_install() {
  say "Compiling, recording and querying a program with the toolchain in $1"
  in_environment "$1" python -I tests/python/fresh_install.py
}

# test_python [PYTEST_ARGUMENT...]
test_python() (
  environment=$(mktemp -d)
  trap 'rm -rf "$environment"' EXIT
  install_wheel "$environment" && test_fresh_install "$environment" || exit
  uv_install "$environment" "$(echo build/wheel/*.whl)[notebook,parquet]" \
    duckdb nbclient playwright pytest || exit
  say "Testing Python"
  in_environment "$environment" pytest "$@"
)

dev_python() {
  set_up_development
  install_browser
  compile
  test_python "$@"
}

dev_install_test() (
  install_build_packages
  install_packages git python3-dev python3-venv
  command -v java >/dev/null || install_packages default-jre-headless
  environment=$(mktemp -d)
  trap 'rm -rf "$environment"' EXIT
  python3 -m venv "$environment"
  say "Building and installing the last commit, from its git URL, into $environment"
  pip_install "$environment" --no-cache-dir "git+file://$PWD@$(git rev-parse HEAD)"
  test_fresh_install "$environment"
  say "Querying Parquet with Spark"
  pip_install "$environment" "${python_pins[@]}" duckdb pyarrow pyspark pytest
  in_environment "$environment" pytest -m spark tests/python/test_parquet.py
)
