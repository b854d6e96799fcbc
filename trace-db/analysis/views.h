#pragma once

#include <string>
#include <vector>

#include "analysis/samples.h"
#include "hookline/core/tree_views.h"
#include "hookline/db/views.h"

namespace hookline::db {

using Row = std::vector<Value>;

Table TableOf(std::vector<std::string> columns, std::vector<Row> rows);
// The `top` rows by their first column, the largest first. Equal ones keep their order.
Table TableOfLargest(std::vector<std::string> columns, std::vector<Row> rows, int64_t top);

// Those that the request names, in order.
std::vector<uint32_t> FunctionsOf(const Database& database, const ViewRequest& request);

// Whether each function passes the request's selector; all do without one.
std::function<bool(uint32_t function_id)> FunctionTest(const Database& database,
                                                       const ViewRequest& request);

// Of zones, the most self time first.
std::vector<core::FunctionTotals> TotalsOf(const Database& database, const Scope& scope);

// tree_views.cpp. `samples` are those of the request, if it is of samples.
Table FlatView(const Database& database, const ViewRequest& request, const StackAmounts& samples);
Table TopDownView(const Database& database, const ViewRequest& request,
                  const StackAmounts& samples);
Table BottomUpView(const Database& database, const ViewRequest& request,
                   const StackAmounts& samples);
Table CallersView(const Database& database, const ViewRequest& request,
                  const StackAmounts& samples);
Table CalleesView(const Database& database, const ViewRequest& request,
                  const StackAmounts& samples);

// frames_view.cpp
Table FramesView(const Database& database, const ViewRequest& request);

// duration_views.cpp
Table PercentilesView(const Database& database, const ViewRequest& request);
Table HistogramView(const Database& database, const ViewRequest& request);

// sample_views.cpp
Table LinesView(const Database& database, const ViewRequest& request, const StackAmounts& samples);
Table SourceView(const Database& database, const ViewRequest& request, const StackAmounts& samples);
Table DisassemblyView(const Database& database, const ViewRequest& request,
                      const StackAmounts& samples);
Table HotView(const Database& database, const ViewRequest& request, const StackAmounts& samples);
// With its first column also as a percentage, without calls, and with counts named as such.
Table ForSamples(Table table, const SampleKind& kind, const StackAmounts& samples);

// state_views.cpp
Table StatesView(const Database& database, const ViewRequest& request);
Table FrameStatesView(const Database& database, const ViewRequest& request);
Table ThreadsView(const Database& database, const ViewRequest& request);
Table WaitsView(const Database& database, const ViewRequest& request);

// heap_views.cpp
Table HeapView(const Database& database, const ViewRequest& request);
Table HeapPeakView(const Database& database, const ViewRequest& request);
Table HeapLiveView(const Database& database, const ViewRequest& request);
Table HeapLeaksView(const Database& database, const ViewRequest& request);
Table HeapFramesView(const Database& database, const ViewRequest& request);

// gpu_views.cpp
Table GpuFramesView(const Database& database, const ViewRequest& request);
Table GpuCallsView(const Database& database, const ViewRequest& request);
Table GpuCommandsView(const Database& database, const ViewRequest& request);
Table GpuDrawsView(const Database& database, const ViewRequest& request);
Table GpuStateView(const Database& database, const ViewRequest& request);
Table GpuHangView(const Database& database, const ViewRequest& request);

// resource_views.cpp
Table LocksView(const Database& database, const ViewRequest& request);
Table MemoryView(const Database& database, const ViewRequest& request);
Table AllocationsView(const Database& database, const ViewRequest& request);
Table LeaksView(const Database& database, const ViewRequest& request);

}  // namespace hookline::db
