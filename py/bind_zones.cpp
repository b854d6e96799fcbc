#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <span>
#include <utility>

#include "bindings.h"
#include "buffer.h"
#include "conversions.h"
#include "hookline/db/zone_batches.h"
#include "shared_database.h"

namespace hookline::python {
namespace {

namespace py = pybind11;
using Ids = std::vector<uint32_t>;

// The columns of `core::ZoneColumns`, and a code for each zone's name.
class ZoneArrays {
 public:
  // Needs the GIL. `name_codes` is indexed by function, and its last item is for any other.
  explicit ZoneArrays(const py::array& name_codes)
      : name_codes_(name_codes.data()),
        last_function_(name_codes.size() - 1),
        code_bytes_(name_codes.itemsize()),
        buffers_(1) {
    core::ZoneColumns::ForEachColumn([this](auto) { buffers_.emplace_back(); });
  }

  // Chooses the rows that `Copy` appends. The last copy must be complete.
  void Offer(db::SharedZones zones, size_t count) {
    offered_ = std::move(zones);
    count_ = count;
    claimed_ = 0;
  }

  // Several threads may call it at once, and each copies the columns that it is first to reach.
  void Copy() {
    size_t place = 0;
    const auto claim = [&] {
      const uint64_t bit = uint64_t{1} << place++;
      return (claimed_.fetch_or(bit) & bit) == 0;
    };
    core::ZoneColumns::ForEachColumn(
        [&]<typename Item>(std::vector<Item> core::ZoneColumns::* column) {
          Buffer& buffer = buffers_[place];
          if (claim()) std::copy_n((*offered_.*column).data(), count_, buffer.Extend<Item>(count_));
        });
    if (!claim()) return;
    const std::span functions(offered_->function_id.data(), count_);
    if (code_bytes_ == 1) AppendCodes<int8_t>(functions);
    if (code_bytes_ == 2) AppendCodes<int16_t>(functions);
    if (code_bytes_ == 4) AppendCodes<int32_t>(functions);
  }

  // Needs the GIL. All are signed, so that differences cannot wrap.
  py::list Finish() && {
    py::list arrays;
    const auto take = [&arrays](Buffer& buffer, size_t item_bytes) {
      arrays.append(std::move(buffer).ToArray(py::dtype("i" + std::to_string(item_bytes))));
    };
    core::ZoneColumns::ForEachColumn(
        [&, buffer = buffers_.begin()]<typename Item>(
            std::vector<Item> core::ZoneColumns::*) mutable { take(*buffer++, sizeof(Item)); });
    take(buffers_.back(), code_bytes_);
    return arrays;
  }

 private:
  template <typename Code>
  void AppendCodes(std::span<const uint32_t> functions) {
    std::ranges::transform(functions, buffers_.back().Extend<Code>(functions.size()),
                           [codes = static_cast<const Code*>(name_codes_), last = last_function_](
                               size_t function) { return codes[std::min(function, last)]; });
  }

  const void* name_codes_;
  size_t last_function_;
  size_t code_bytes_;
  std::vector<Buffer> buffers_;  // The codes come last.
  db::SharedZones offered_;
  size_t count_ = 0;
  std::atomic<uint64_t> claimed_ = UINT64_MAX;  // A bit for each buffer.
};

py::list ReadZones(py::handle on_progress, SharedDatabase& shared, py::handle request,
                   const py::array& name_codes, size_t most_rows) {
  db::ZoneFilter filter = {.id = ToRange(request.attr("id")),
                           .ts = ToRange(request.attr("ts")),
                           .dur = ToRange(request.attr("dur")),
                           .function_ids = Field<std::optional<Ids>>(request, "function_ids")};
  const auto threads = Field<Ids>(request, "thread_ids");
  if (!threads.empty()) filter.thread_id = {threads.front(), threads.back()};
  const auto all_zones = Field<double>(request, "all_zones");
  ZoneArrays arrays(name_codes);
  Job::Await(on_progress, [&](Job& job) {
    // Filling fresh memory takes longer than decoding. So another thread copies one batch while
    // this one reads the next, and then this one helps.
    constexpr size_t kLeastForThread = 4096;
    std::future<void> helper;
    const auto finish_copy = [&] {
      arrays.Copy();
      if (helper.valid()) helper.get();
    };
    size_t wanted = most_rows;
    const auto take = [&](const db::SharedZones& zones) {
      job.Report(static_cast<double>(zones->id.back()) / all_zones);
      if (!threads.empty() && !std::ranges::binary_search(threads, zones->thread_id.front())) {
        return true;
      }
      finish_copy();
      const size_t count = std::min(zones->size(), wanted);
      arrays.Offer(zones, count);
      if (count >= kLeastForThread)
        helper = std::async(std::launch::async, &ZoneArrays::Copy, &arrays);
      wanted -= count;
      return wanted != 0;
    };
    db::ReadZoneBatches(*SharedDatabase::Turn(shared, job), filter, take);
    finish_copy();
  });
  return std::move(arrays).Finish();
}

Ids FunctionIds(py::handle on_progress, SharedDatabase& shared, const std::string& selector) {
  return shared.Run(on_progress, [&](const db::Database& database, const Job&) {
    return database.FunctionIds(selector);
  });
}

Ids ThreadIds(py::handle on_progress, SharedDatabase& shared,
              const std::vector<std::string>& threads) {
  return shared.Run(on_progress, [&](const db::Database& database, const Job&) {
    Ids ids;
    for (const core::Window& window : db::WindowsOf(database, {.threads = threads})) {
      ids.push_back(window.thread_id);
    }
    return ids;
  });
}

}  // namespace

void BindZones(py::module_& module) {
  module.def("read_zones", ReadZones);
  module.def("function_ids", FunctionIds);
  module.def("thread_ids", ThreadIds);
}

}  // namespace hookline::python
