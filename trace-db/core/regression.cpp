#include "hookline/core/regression.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "hookline/core/percentile.h"

namespace hookline::core {
namespace {

// One run cannot show how runs differ, and on a quiet machine they do by about this much.
constexpr double kAssumedRunNoise = 0.015;
// The noise within a run is known from many frames.
constexpr double kFreedomWithinRuns = 20;

double LogOf(double dur) { return std::log(std::max(dur, 1.0)); }

// The quantile of Student's t that matches the normal quantile `z`, by the Cornish-Fisher series.
// That is too low for one degree of freedom, where there is a closed form.
double StudentQuantile(double z, double freedom) {
  if (freedom < 2) return std::tan(M_PI * std::erf(z / std::sqrt(2)) / 2);
  const double z2 = z * z;
  const std::array terms = {(z2 + 1) / 4, ((((5 * z2) + 16) * z2) + 3) / 96,
                            ((((((3 * z2) + 19) * z2) + 17) * z2) - 15) / 384};
  double factor = 1;
  for (double power = 1; const double term : terms) factor += term / (power *= freedom);
  return z * factor;
}

// Yuen's trimmed mean of the logarithms, so that one disturbed run in five changes nothing.
struct Side {
  explicit Side(std::span<const RunValue> runs) {
    std::vector<double> logs;
    std::vector<double> noises;
    for (const RunValue& run : runs) {
      logs.push_back(LogOf(run.dur));
      noises.push_back(run.noise);
    }
    std::ranges::sort(logs);
    std::ranges::sort(noises);
    const auto trimmed = std::ssize(logs) / 5;
    const auto count = static_cast<double>(logs.size());
    const auto kept = static_cast<double>(std::ssize(logs) - (2 * trimmed));
    mean = std::accumulate(logs.begin() + trimmed, logs.end() - trimmed, 0.0) / kept;

    const double least = logs[trimmed];
    const double most = logs[logs.size() - 1 - trimmed];
    for (double& log : logs) log = std::clamp(log, least, most);
    const double middle = std::accumulate(logs.begin(), logs.end(), 0.0) / count;
    for (const double log : logs) between += (log - middle) * (log - middle);
    freedom = kept - 1;
    between = freedom > 0 ? between / (kept * freedom) : 0;
    within = std::pow(noises[(noises.size() - 1) / 2], 2) / count;
    run_variance = between * count;
  }

  double mean = 0;
  double between = 0;  // The variance of `mean`, as the runs show it.
  double within = 0;   // And as their frames do.
  double run_variance = 0;
  double freedom = 0;
};

}  // namespace

// Batch means give the variance of the share of frames above the percentile; the frames a standard
// error to either side of it then give that of the percentile.
double PercentileNoise(std::span<const int64_t> durs, double percent) {
  std::vector<int64_t> values(durs.begin(), durs.end());
  const int64_t value = Percentile(values, percent);
  const auto count = static_cast<double>(durs.size());
  const size_t batches = std::min<size_t>(20, durs.size());
  if (batches < 2) return 0;
  const auto share_over = [value](std::span<const int64_t> part) {
    return static_cast<double>(
               std::ranges::count_if(part, [value](int64_t dur) { return dur > value; })) /
           static_cast<double>(part.size());
  };
  const double overall = share_over(durs);
  double squares = 0;
  for (size_t batch = 0; batch < batches; ++batch) {
    const size_t first = durs.size() * batch / batches;
    const size_t end = durs.size() * (batch + 1) / batches;
    squares += std::pow(share_over(durs.subspan(first, end - first)) - overall, 2);
  }
  const double error =
      100 * std::max(std::sqrt(squares / static_cast<double>(batches * (batches - 1))), 1 / count);
  const double low = std::max(percent - error, 0.0);
  const double high = std::min(percent + error, 100.0);
  const double rise = LogOf(static_cast<double>(Percentile(values, high))) -
                      LogOf(static_cast<double>(Percentile(values, low)));
  return rise * error / (high - low);
}

Growth EstimateGrowth(std::span<const RunValue> before, std::span<const RunValue> after) {
  const std::array sides = {Side(before), Side(after)};
  // Welch's sum. A side with one run borrows what the other shows about runs.
  double variance = 0;
  double spread = 0;
  for (size_t i = 0; i < sides.size(); ++i) {
    const Side& side = sides[i];
    const Side& source = side.freedom > 0 ? side : sides[1 - i];
    const double between = side.freedom > 0 ? side.between : source.run_variance;
    const double within =
        side.within + (side.freedom > 0 ? 0 : kAssumedRunNoise * kAssumedRunNoise);
    const double own = std::max(between, within);
    variance += own;
    spread += own * own / (between > within ? source.freedom : kFreedomWithinRuns);
  }
  const double freedom = spread > 0 ? variance * variance / spread : kFreedomWithinRuns;
  constexpr double kNormal90 = 1.2816;
  constexpr double kNormal975 = 1.96;
  const double error = std::sqrt(variance);
  const double margin = StudentQuantile(kNormal90, freedom) * error;
  const double change = sides[1].mean - sides[0].mean;
  return {.before_dur = std::exp(sides[0].mean),
          .after_dur = std::exp(sides[1].mean),
          .ratio = std::exp(change),
          .least_ratio = std::exp(change - margin),
          .most_ratio = std::exp(change + margin),
          .is_significant = change > StudentQuantile(kNormal975, freedom) * error};
}

}  // namespace hookline::core
