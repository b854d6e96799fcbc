#pragma once

#include <cstddef>
#include <cstdint>
#include <tuple>
#include <vector>

namespace hookline::core {

// Rows of the `zone` table as columns of equal length. Times are nanoseconds.
struct ZoneColumns {
  std::vector<int64_t> id;
  std::vector<uint32_t> thread_id;
  std::vector<uint32_t> function_id;
  std::vector<int64_t> ts;
  std::vector<int64_t> dur;
  std::vector<int64_t> self_dur;
  std::vector<uint32_t> depth;
  std::vector<int64_t> parent_id;  // 0 where SQL has NULL: at depth 0.
  std::vector<uint8_t> unfinished;

  [[nodiscard]] size_t size() const { return id.size(); }

  // Calls `visit` with a pointer to each member in turn.
  static void ForEachColumn(auto visit) {
    using Z = ZoneColumns;
    std::apply([&](auto... column) { (visit(column), ...); },
               std::tuple(&Z::id, &Z::thread_id, &Z::function_id, &Z::ts, &Z::dur, &Z::self_dur,
                          &Z::depth, &Z::parent_id, &Z::unfinished));
  }
};

}  // namespace hookline::core
