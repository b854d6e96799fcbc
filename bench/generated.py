"""A generated program of 100,000 functions."""

from pathlib import Path

from bench.builds import Toolchain
from bench.process import run, run_on_all_cores

FILES = 20
FUNCTIONS_PER_FILE = 5_000


def build_wide(toolchain: Toolchain, main: str, program: Path) -> Path:
    """Before `main` stands `kParts`: for each file, its functions and then a null pointer."""
    parts = [f"part{part}" for part in range(FILES)]
    sources = {}
    for part in parts:
        names = [f"{part}_f{i}" for i in range(FUNCTIONS_PER_FILE)]
        sources[part] = "".join(f"void {name}(void) {{}}\n" for name in names)
        sources[part] += f"void (*const {part}[])(void) = {{{', '.join(names)}, 0}};\n"
    sources["main"] = "".join(f"extern void (*const {part}[])(void);\n" for part in parts)
    sources["main"] += f"void (*const* const kParts[])(void) = {{{', '.join(parts)}}};\n{main}"
    files = [program.with_name(f"{name}.c") for name in sources]
    for file, text in zip(files, sources.values(), strict=True):
        file.write_text(text)
    clang = [toolchain.compiler("clang"), toolchain.hookline_flag("clang", "--all-functions")]
    run_on_all_cores([*clang, "-c", file, "-o", file.with_suffix(".o")] for file in files)
    run([*clang, "-fuse-ld=lld", *(file.with_suffix(".o") for file in files), "-o", program])
    return program
