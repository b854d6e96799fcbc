#pragma once

#include <algorithm>
#include <cstring>
#include <functional>
#include <span>
#include <type_traits>
#include <vector>

#include "sqlite.h"

namespace hookline::db {

// Sorts any number of plain records by their `Order()`, in bounded memory. SQLite's own sort takes
// five times as long, in turning them into rows and back. Here it only holds the sorted runs.
template <typename Record>
class Sorter {
  static_assert(std::is_trivially_copyable_v<Record>);

 public:
  explicit Sorter(const Connection& connection) : connection_(connection) {}

  void Add(const Record& record) {
    records_.push_back(record);
    if (records_.size() == kRunRecords) Spill();
  }

  // Visits them all in order, and leaves none. `now_and_then` may cancel by throwing.
  void Drain(const std::function<void()>& now_and_then, auto visit) {
    Sort();
    runs_.push_back({.page = std::move(records_)});
    Statement select(connection_, "SELECT records FROM sorted_page WHERE rowid = ?");
    const auto has_more = [&select](Run& run) {
      if (run.at < run.page.size()) return true;
      if (run.next_page > run.last_page) return false;
      select.Bind(run.next_page++).Step();
      const std::span<const char> bytes = select.Bytes(0);
      run.page.resize(bytes.size() / sizeof(Record));
      std::memcpy(run.page.data(), bytes.data(), run.page.size() * sizeof(Record));
      run.at = 0;
      return true;
    };
    const auto later = [](const Run* a, const Run* b) {
      return kPrecedes(b->page[b->at], a->page[a->at]);
    };
    std::vector<Run*> heap;
    for (Run& run : runs_) {
      if (has_more(run)) heap.push_back(&run);
    }
    std::ranges::make_heap(heap, later);
    for (size_t count = 1; !heap.empty(); ++count) {
      if (count % kRunRecords == 0) now_and_then();
      std::ranges::pop_heap(heap, later);
      Run& run = *heap.back();
      visit(run.page[run.at++]);
      if (has_more(run)) {
        std::ranges::push_heap(heap, later);
      } else {
        heap.pop_back();
      }
    }
    runs_.clear();
    records_.clear();
  }

 private:
  static constexpr size_t kRunRecords = size_t{1} << 17;
  static constexpr size_t kPageRecords = 4000 / sizeof(Record);

  struct Run {
    int64_t next_page = 1;
    int64_t last_page = 0;
    std::vector<Record> page;
    size_t at = 0;
  };

  static constexpr auto kPrecedes = [](const auto& a, const auto& b) {
    return a.Order() < b.Order();
  };

  void Sort() {
    if (!std::ranges::is_sorted(records_, kPrecedes)) std::ranges::sort(records_, kPrecedes);
  }

  void Spill() {
    Sort();
    Statement insert(connection_, "INSERT INTO sorted_page VALUES (?)");
    int64_t pages = 0;
    for (std::span rest(records_); !rest.empty(); ++pages) {
      const std::span page = rest.first(std::min(rest.size(), kPageRecords));
      insert.Run(Blob{{reinterpret_cast<const char*>(page.data()), page.size_bytes()}});
      rest = rest.subspan(page.size());
    }
    const int64_t last_page = sqlite3_last_insert_rowid(connection_.handle());
    runs_.push_back({.next_page = last_page - pages + 1, .last_page = last_page});
    records_.clear();
  }

  const Connection& connection_;
  std::vector<Record> records_;
  std::vector<Run> runs_;
};

}  // namespace hookline::db
