"""A robust average with its uncertainty."""

import math
import statistics
from collections.abc import Iterable
from dataclasses import dataclass

TRIMMED_SHARE = 0.2


@dataclass(frozen=True)
class Estimate:
    value: float
    margin: float  # Half the width of the 95% confidence interval.

    def percent(self) -> str:
        return f"{self.value:+.1%} ± {100 * self.margin:.1f}"

    def in_unit(self, unit: str, decimals: int = 1) -> str:
        return f"{self.value:.{decimals}f} ± {self.margin:.{decimals}f} {unit}"


def _student_t_95(degrees: int) -> float:
    """Within 1% of the two-sided quantile from two degrees of freedom up."""
    return 1.96 + 2.4 / degrees + 2.4 / degrees**2 + 4.3 / degrees**3


def estimate(samples: Iterable[float]) -> Estimate:
    """The trimmed mean of three or more samples, with Tukey and McLaughlin's interval."""
    ordered = sorted(samples)
    cut = int(TRIMMED_SHARE * len(ordered))
    kept = ordered[cut : len(ordered) - cut]
    winsorized = [kept[0]] * cut + kept + [kept[-1]] * cut
    standard_error = statistics.stdev(winsorized) * math.sqrt(len(ordered)) / len(kept)
    return Estimate(statistics.fmean(kept), _student_t_95(len(kept) - 1) * standard_error)
