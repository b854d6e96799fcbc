#include "analysis/views.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <variant>

#include "analysis/functions.h"
#include "hookline/support/error.h"
#include "hookline/support/text.h"

namespace hookline::db {
namespace {

enum class FunctionUse : uint8_t { kOptional, kNeeded, kNone };

enum class SampleUse : uint8_t { kNone, kOptional, kCpuByDefault, kWallByDefault };

using PlainView = Table (*)(const Database&, const ViewRequest&);
using SampleView = Table (*)(const Database&, const ViewRequest&, const StackAmounts&);

struct NamedView {
  std::string_view name;
  std::variant<PlainView, SampleView> make;
  FunctionUse function = FunctionUse::kOptional;
  SampleUse samples = SampleUse::kNone;
};

constexpr auto kViews = std::to_array<NamedView>({
    {"flat", FlatView, FunctionUse::kOptional, SampleUse::kOptional},
    {"top-down", TopDownView, FunctionUse::kOptional, SampleUse::kOptional},
    {"bottom-up", BottomUpView, FunctionUse::kOptional, SampleUse::kOptional},
    {"callers", CallersView, FunctionUse::kNeeded, SampleUse::kOptional},
    {"callees", CalleesView, FunctionUse::kNeeded, SampleUse::kOptional},
    {"percentiles", PercentilesView},
    {"histogram", HistogramView, FunctionUse::kNeeded},
    {"frames", FramesView},
    {"lines", LinesView, FunctionUse::kOptional, SampleUse::kWallByDefault},
    {"source", SourceView, FunctionUse::kNeeded, SampleUse::kWallByDefault},
    {"disassembly", DisassemblyView, FunctionUse::kNeeded, SampleUse::kCpuByDefault},
    {"hot", HotView, FunctionUse::kOptional, SampleUse::kCpuByDefault},
    {"states", StatesView},
    {"frame-states", FrameStatesView, FunctionUse::kNone},
    {"threads", ThreadsView, FunctionUse::kNone},
    {"waits", WaitsView, FunctionUse::kNone},
    {"gpu-frames", GpuFramesView, FunctionUse::kNone},
    {"gpu-calls", GpuCallsView},
    {"gpu-commands", GpuCommandsView},
    {"gpu-draws", GpuDrawsView},
    {"gpu-state", GpuStateView, FunctionUse::kNone},
    {"gpu-hang", GpuHangView},
    {"locks", LocksView, FunctionUse::kNone},
    {"memory", MemoryView, FunctionUse::kNone},
    {"allocations", AllocationsView},
    {"leaks", LeaksView},
    {"heap", HeapView},
    {"heap-peak", HeapPeakView},
    {"heap-live", HeapLiveView},
    {"heap-leaks", HeapLeaksView},
    {"heap-frames", HeapFramesView, FunctionUse::kNone},
});

}  // namespace

Table TableOf(std::vector<std::string> columns, std::vector<Row> rows) {
  return {std::move(columns), [rows = std::move(rows), at = size_t{0}](Row& row) mutable {
            if (at == rows.size()) return false;
            row = std::move(rows[at++]);
            return true;
          }};
}

Table TableOfLargest(std::vector<std::string> columns, std::vector<Row> rows, int64_t top) {
  std::vector<std::pair<int64_t, size_t>> ranking(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) ranking[i] = {~std::get<int64_t>(rows[i].front()), i};
  std::ranges::sort(ranking);
  std::vector<Row> largest(std::min<int64_t>(std::ssize(rows), top));
  for (size_t i = 0; i < largest.size(); ++i) largest[i] = std::move(rows[ranking[i].second]);
  return TableOf(std::move(columns), std::move(largest));
}

std::vector<uint32_t> FunctionsOf(const Database& database, const ViewRequest& request) {
  const bool of_samples = !request.scope.samples.empty();
  return request.is_name ? FunctionsNamed(database.connection(), request.function, of_samples)
                         : FunctionsMatching(database.connection(), request.function, of_samples);
}

std::function<bool(uint32_t)> FunctionTest(const Database& database, const ViewRequest& request) {
  if (request.function.empty()) return [](uint32_t) { return true; };
  return [ids = FunctionsOf(database, request)](uint32_t id) {
    return std::ranges::binary_search(ids, id);
  };
}

std::vector<std::string> ViewNames() {
  std::vector<std::string> names(kViews.size());
  std::ranges::transform(kViews, names.begin(),
                         [](const NamedView& view) { return std::string(view.name); });
  return names;
}

Table View(const Database& database, const ViewRequest& request) {
  const ReadLock lock(database.connection());
  std::string name = Lowercase(Trim(request.view));
  std::ranges::replace(name, '_', '-');
  const auto view = std::ranges::find(kViews, name, &NamedView::name);
  if (view == kViews.end()) {
    Fail("there is no view '{}'; use {}", request.view, fmt::join(ViewNames(), ", "));
  }
  if (view->function == FunctionUse::kNeeded && request.function.empty()) {
    Fail("the view {} needs a function; give --function SEL", name);
  }
  if (view->function == FunctionUse::kNone && !request.function.empty()) {
    Fail("the view {} takes no function", name);
  }
  if (request.top < 1) Fail("a view has at least one row, and not {}", request.top);
  if (view->samples == SampleUse::kNone) {
    if (!request.scope.samples.empty()) Fail("the view {} is not of samples", name);
    return std::get<PlainView>(view->make)(database, request);
  }
  ViewRequest whole = request;
  if (view->samples == SampleUse::kOptional) {
    whole.scope = WithDefaultSamples(database, request.scope);
  } else if (whole.scope.samples.empty()) {
    whole.scope.samples = view->samples == SampleUse::kCpuByDefault ? "cpu" : "wall";
  }
  const SampleView make = std::get<SampleView>(view->make);
  if (whole.scope.samples.empty()) return make(database, whole, {});
  const StackAmounts samples = SamplesOf(database, whole.scope);
  return ForSamples(make(database, whole, samples), SampleKind(whole.scope.samples), samples);
}

}  // namespace hookline::db
