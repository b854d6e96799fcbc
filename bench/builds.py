"""Compiles a workload for each tool, and keeps the result until an input changes."""

import shutil
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from bench.process import Command, run, run_on_all_cores
from bench.programs import ROOT, Workload

OUTPUT = ROOT / "build/bench"
PROBES = ROOT / "bench/probes"
XRAY_FLAGS = ("-fxray-instrument", "-fxray-modes=xray-fdr")
# Keeps cold code apart from hot code, as the default linker does.
LINK_FLAGS = ("-fuse-ld=lld", "-Wl,-z,keep-text-section-prefix", "-lm")


class Variant(Enum):
    PLAIN = "plain"
    BARE_GUARD = "bare-guard"
    HOOKLINE = "hookline"
    HOOKLINE_ALL = "hookline-all"
    XRAY = "xray"
    XRAY_ALL = "xray-all"
    UFTRACE = "uftrace"


@dataclass(frozen=True)
class Toolchain:
    clang_major: int
    hookline: Path

    def compiler(self, driver: str) -> str:
        return f"{driver}-{self.clang_major}"

    def hookline_flag(self, driver: str, *options: str) -> str:
        command: Command = [self.hookline, "flags", "--compiler", self.compiler(driver), *options]
        return run(command).stdout.strip()

    def flags(self, variant: Variant, driver: str) -> tuple[str, ...]:
        match variant:
            case Variant.PLAIN | Variant.BARE_GUARD:
                return ()
            case Variant.HOOKLINE:
                return (self.hookline_flag(driver),)
            case Variant.HOOKLINE_ALL:
                return (self.hookline_flag(driver, "--all-functions"),)
            case Variant.XRAY:
                return XRAY_FLAGS
            case Variant.XRAY_ALL:
                return (*XRAY_FLAGS, "-fxray-instruction-threshold=1")
            case Variant.UFTRACE:
                return ("-pg",)

    def compile_probe(self, name: str, output: Path, *flags: str) -> Path:
        run([self.compiler("clang"), "-O2", *flags, PROBES / name, "-o", output])
        return output


class Build:
    """One workload, compiled one way."""

    def __init__(self, toolchain: Toolchain, workload: Workload, variant: Variant) -> None:
        self._workload = workload
        self._variant = variant
        self._folder = OUTPUT / workload.name / variant.value
        compiler = toolchain.compiler(workload.driver)
        self._driver = [compiler, "-O2", *toolchain.flags(variant, workload.driver)]

        # Hookline's flag changes with its installation, so the commands cover that too.
        commands = [self.compile_command(file, self._object(file)) for file in workload.sources]
        times = [file.stat().st_mtime_ns for file in workload.sources]
        inputs = repr((run([compiler, "--version"]).stdout, commands, LINK_FLAGS, times))
        stamp = self._folder / "inputs"
        if not stamp.exists() or stamp.read_text() != inputs:
            shutil.rmtree(self._folder, ignore_errors=True)
            self._folder.mkdir(parents=True)
            run_on_all_cores(commands)
            run(self.link_command(self.executable))
            stamp.write_text(inputs)

    @property
    def executable(self) -> Path:
        return self._folder / "program"

    def command(self, size: int) -> list[str]:
        return self._workload.command(self.executable, size)

    def compile_command(self, source: Path, output: Path) -> Command:
        start: Command = [*self._driver, "-ffunction-sections", *self._workload.compile_flags]
        if self._variant is Variant.BARE_GUARD:
            return [PROBES / "bare_guard.sh", output, *start, source]
        return [*start, "-c", source, "-o", output]

    def link_command(self, output: Path, *extra: str | Path) -> Command:
        objects = map(self._object, self._workload.sources)
        return [*self._driver, *objects, *extra, *LINK_FLAGS, "-o", output]

    def layouts(self, count: int) -> list[Path]:
        """The same program with its functions in `count` different orders."""
        programs = {seed: self._folder / f"layout-{seed}" for seed in range(1, count + 1)}
        run_on_all_cores(
            self.link_command(program, f"-Wl,--shuffle-sections=.text*={seed}")
            for seed, program in programs.items()
            if not program.exists()
        )
        return list(programs.values())

    def _object(self, source: Path) -> Path:
        return self._folder / f"{source.stem}.o"
