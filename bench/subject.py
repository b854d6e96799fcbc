"""What each group of rows is given to measure."""

from dataclasses import dataclass, field
from pathlib import Path

from bench.builds import Build, Toolchain, Variant
from bench.programs import Workload


@dataclass(frozen=True)
class Subject:
    toolchain: Toolchain
    workload: Workload
    scratch: Path
    layouts: int
    rounds: int
    _builds: dict[Variant, Build] = field(default_factory=dict)

    def build(self, variant: Variant) -> Build:
        """Compiles on first use, so that a run pays only for the rows that it asks for."""
        if variant not in self._builds:
            self._builds[variant] = Build(self.toolchain, self.workload, variant)
        return self._builds[variant]
