"""What each tool's default selection adds to compile time and code size."""

from bench.builds import Variant
from bench.process import Command, run, run_on_all_cores
from bench.subject import Subject
from bench.table import Row

MAX_TIME_GROWTH = 0.10
MAX_SIZE_GROWTH = 0.20
PASSES = 2
VARIANTS = (Variant.PLAIN, Variant.HOOKLINE, Variant.XRAY)


def _compile_times_s(subject: Subject) -> dict[Variant, float]:
    """Sums the best CPU time of each compilation and the link. The variants take turns at each."""
    steps: list[tuple[Variant, Command]] = []
    for source in (*subject.workload.sources, None):
        for variant in VARIANTS:
            build, output = subject.build(variant), subject.scratch / f"output-{len(steps)}"
            command = (
                build.compile_command(source, output) if source else build.link_command(output)
            )
            steps.append((variant, command))
    passes = [run_on_all_cores(command for _, command in steps) for _ in range(PASSES)]
    totals_s = dict.fromkeys(VARIANTS, 0.0)
    for (variant, _), *runs in zip(steps, *passes, strict=True):
        totals_s[variant] += min(each.cpu_s for each in runs)
    return totals_s


def _code_bytes(subject: Subject, variant: Variant) -> int:
    listing = run(["size", "--format=berkeley", subject.build(variant).executable]).stdout
    text, data, *_ = listing.splitlines()[1].split()
    return int(text) + int(data)


def _growth_row(measure: str, amounts: dict[Variant, float], unit: str, limit: float) -> Row:
    plain = amounts[Variant.PLAIN]
    growth = amounts[Variant.HOOKLINE] / plain - 1
    return Row(
        measure,
        f"{growth:+.1%} on {plain:.1f} {unit}",
        {"XRay": f"{amounts[Variant.XRAY] / plain - 1:+.1%}"},
        f"≤ {limit:+.0%}",
        growth <= limit,
    )


def measure(subject: Subject) -> list[Row]:
    sizes_kb = {variant: _code_bytes(subject, variant) / 1e3 for variant in VARIANTS}
    return [
        _growth_row("Compile time", _compile_times_s(subject), "s", MAX_TIME_GROWTH),
        _growth_row("Code size", sizes_kb, "kB", MAX_SIZE_GROWTH),
    ]
