#include <algorithm>

#include "hookline/core/chunk.h"
#include "hookline/format/varint.h"

namespace hookline::core {

std::optional<int64_t> PeakOf(std::string_view function_set, std::string_view function_peaks,
                              const std::vector<uint32_t>& function_ids) {
  // Also for a damaged list, whose chunk must then be read.
  constexpr uint64_t kGreatest = INT64_MAX / 16;
  const auto take = [](std::string_view& varints, uint64_t& value) {
    const char* next = format::GetVarint(varints.data(), varints.data() + varints.size(), value);
    if (next != nullptr) varints.remove_prefix(next - varints.data());
    return next != nullptr;
  };
  std::optional<int64_t> greatest;
  auto wanted = function_ids.begin();
  for (uint64_t id = 0; !function_set.empty() && wanted != function_ids.end();) {
    uint64_t step = 0;
    uint64_t peak = 0;
    if (!take(function_set, step) || !take(function_peaks, peak)) return kGreatest;
    id += step;
    if (*wanted < id) wanted = std::lower_bound(wanted, function_ids.end(), id);
    if (wanted == function_ids.end() || *wanted != id) continue;
    greatest = std::max(greatest.value_or(0), static_cast<int64_t>(std::min(peak, kGreatest)));
  }
  return greatest;
}

}  // namespace hookline::core
