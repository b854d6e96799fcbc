"""The programs that are measured."""

from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PYTHON = ROOT / "build/bench-venv/bin/python"  # With the package installed.
OURS = ROOT / "bench/workloads"
LUA = ROOT / "build/workloads/lua"
BOX2D = ROOT / "build/workloads/box2d"


@dataclass(frozen=True)
class Workload:
    """A program whose last argument is the amount of work to do; 0 only starts it."""

    name: str
    driver: str  # "clang" or "clang++".
    sources: tuple[Path, ...]
    brief_size: int  # Long enough that cold caches do not count.
    traced_size: int  # Between 10 and 25 million calls.
    steady_size: int  # Over a second, so that it takes in a retry of the muted functions.
    compile_flags: tuple[str, ...] = ()
    arguments: tuple[str, ...] = ()

    def command(self, executable: Path, size: int) -> list[str]:
        return [str(executable), *self.arguments, str(size)]


WORKLOADS = {
    workload.name: workload
    for workload in (
        Workload(
            name="lua",
            driver="clang",
            sources=tuple(sorted(set(LUA.glob("src/*.c")) - {LUA / "src/luac.c"})),
            brief_size=6,
            traced_size=3,
            steady_size=60,
            # Fixed seeds make each run do the same work.
            compile_flags=("-DLUA_USE_POSIX", "-Dluai_makeseed(L)=0", "-Dl_randomizePivot()=0"),
            arguments=(str(OURS / "mixed.lua"),),
        ),
        Workload(
            name="box2d",
            driver="clang++",
            sources=(*sorted(BOX2D.glob("src/**/*.cpp")), OURS / "pyramid.cpp"),
            brief_size=80,
            traced_size=300,
            steady_size=1200,
            compile_flags=("-DNDEBUG", f"-I{BOX2D}/include", f"-I{BOX2D}/src"),
        ),
        Workload(
            name="leaf",
            driver="clang",
            sources=(OURS / "leaf.c",),
            brief_size=10,
            traced_size=15,
            steady_size=1000,
        ),
    )
}
