// The heap of `record --heap`, by call site and by frame.
#include <algorithm>
#include <tuple>

#include "analysis/heap.h"
#include "analysis/heap_chunks.h"
#include "analysis/scoped_frames.h"
#include "analysis/views.h"

namespace hookline::db {
namespace {

// Containers are compiled into the user's module, where only their names give them away.
const StackFrame& AllocatingSiteOf(const StackFrames& frames) {
  StackFrames own = frames;
  std::erase_if(own, [](const StackFrame* frame) {
    return frame->name.starts_with("std::") || frame->name.starts_with("__gnu_cxx::") ||
           frame->name.starts_with("operator new");
  });
  return CallSiteOf(own.empty() ? frames : own);
}

struct CallSite {
  const StackFrame* frame = nullptr;
  HeapSums sums;
};

// The sites with some of `measure`, the greatest first. `cells` gives the columns before the name.
Table HeapTable(const Database& database, const ViewRequest& request, HeapMeasure measure,
                int64_t format::HeapAmount::* order, std::vector<std::string> columns,
                const std::function<Row(const HeapSums&)>& cells) {
  const HeapSumsByStack heap = HeapOf(database, request.scope);
  ViewRequest of_stacks = request;
  of_stacks.scope.samples = "heap";
  const auto is_wanted = FunctionTest(database, of_stacks);
  StackReader reader(database.connection());
  std::map<std::tuple<uint32_t, std::string_view, int64_t>, CallSite> sites;
  for (const auto& [stack_id, sums] : heap) {
    const StackFrames frames = reader.FramesOf(stack_id);
    if (std::ranges::none_of(frames, is_wanted, &StackFrame::function_id)) continue;
    const StackFrame& frame = AllocatingSiteOf(frames);
    CallSite& site = sites[{frame.function_id, frame.file, frame.line}];
    site.frame = &frame;
    site.sums.Add(sums);
  }
  std::vector<CallSite> ranking;
  for (const auto& [key, site] : sites) {
    if ((site.sums.*measure).blocks > 0) ranking.push_back(site);
  }
  std::ranges::sort(ranking, [&](const CallSite& a, const CallSite& b) {
    return std::tie((b.sums.*measure).*order, a.frame->name, a.frame->line) <
           std::tie((a.sums.*measure).*order, b.frame->name, b.frame->line);
  });
  ranking.resize(std::min<size_t>(ranking.size(), request.top));

  std::vector<Row> rows;
  for (const auto& [frame, sums] : ranking) {
    Row& row = rows.emplace_back(cells(sums));
    row.insert(row.end(), {frame->name, frame->file.empty() ? Value() : Value(frame->file),
                           frame->line != 0 ? Value(frame->line) : Value()});
  }
  columns.insert(columns.end(), {"name", "file", "line"});
  return TableOf(std::move(columns), std::move(rows));
}

Table HeapTableOf(const Database& database, const ViewRequest& request, HeapMeasure measure,
                  const std::string& prefix) {
  return HeapTable(database, request, measure, &format::HeapAmount::bytes,
                   {prefix + "_bytes", prefix + "_blocks"}, [measure](const HeapSums& sums) {
                     return Row{(sums.*measure).bytes, (sums.*measure).blocks};
                   });
}

// Those that begin in its time.
size_t CountFramesIn(const Database& database, const Scope& scope) {
  const std::vector<core::Window> threads =
      WindowsOf(database, {.from_ns = scope.from_ns, .to_ns = scope.to_ns});
  return std::ranges::count_if(FramesOf(database, scope), [&threads](const ScopedFrame& frame) {
    return InScope(threads, frame.window.thread_id, frame.window.from_ts);
  });
}

}  // namespace

Table HeapView(const Database& database, const ViewRequest& request) {
  const size_t frames = request.scope.has_frames() ? CountFramesIn(database, request.scope) : 0;
  std::vector<std::string> columns = {"allocations", "bytes", "peak_bytes", "leaked_bytes"};
  if (frames != 0) columns.emplace_back("per_frame");
  return HeapTable(database, request, &HeapSums::allocated, &format::HeapAmount::blocks,
                   std::move(columns), [frames](const HeapSums& sums) {
                     const auto [count, bytes] = sums.allocated;
                     Row row = {count, bytes, sums.peak.bytes, sums.leaked.bytes};
                     if (frames != 0) {
                       row.emplace_back(static_cast<double>(count) / static_cast<double>(frames));
                     }
                     return row;
                   });
}

Table HeapPeakView(const Database& database, const ViewRequest& request) {
  return HeapTableOf(database, request, &HeapSums::peak, "peak");
}

Table HeapLiveView(const Database& database, const ViewRequest& request) {
  return HeapTableOf(database, request, &HeapSums::live, "live");
}

Table HeapLeaksView(const Database& database, const ViewRequest& request) {
  return HeapTableOf(database, request, &HeapSums::leaked, "leaked");
}

// Frames may overlap, so each is the difference between the running totals at its two edges.
Table HeapFramesView(const Database& database, const ViewRequest& request) {
  const Connection& connection = database.connection();
  RequireHeap(connection);
  const std::vector<core::Window> windows = WindowsOf(database, request.scope);
  const std::vector<ScopedFrame> frames = FramesOf(database, request.scope);
  const auto group_of = [&](uint32_t thread_id) {
    return request.scope.threads.empty() ? thread_id : 0;
  };
  std::vector<std::tuple<int64_t, size_t, int64_t>> edges;  // Time, frame and sign.
  for (size_t i = 0; i < frames.size(); ++i) {
    edges.emplace_back(frames[i].window.from_ts, i, -1);
    edges.emplace_back(frames[i].window.to_ts, i, 1);
  }
  std::ranges::sort(edges);

  std::vector<format::HeapAmount> amounts(frames.size());
  for (const int64_t process_id : ProcessesWithHeaps(connection)) {
    std::map<uint32_t, format::HeapAmount> totals;
    auto edge = edges.begin();
    const auto reach = [&](int64_t ts) {
      for (; edge != edges.end() && std::get<0>(*edge) <= ts; ++edge) {
        const auto [edge_ts, frame, sign] = *edge;
        const format::HeapAmount total = totals[group_of(frames[frame].window.thread_id)];
        amounts[frame].Add(
            format::HeapAmount{sign * total.blocks, sign * (total.bytes & INT64_MAX)});
      }
    };
    ForEachHeapChunk(connection, process_id, [&](std::span<const format::HeapEvent> events) {
      for (const format::HeapEvent& event : events) {
        if (event.kind != format::HeapEvent::Kind::kAllocation) continue;
        reach(event.ts_ns);
        if (InScope(windows, event.track, event.ts_ns)) totals[group_of(event.track)].Add(event);
      }
    });
    reach(INT64_MAX);
  }

  std::vector<size_t> ranking;
  for (size_t i = 0; i < frames.size(); ++i) {
    if (amounts[i].blocks > 0) ranking.push_back(i);
  }
  std::ranges::sort(ranking, {}, [&](size_t i) { return std::pair(-amounts[i].blocks, i); });
  ranking.resize(std::min<size_t>(ranking.size(), request.top));
  std::vector<Row> rows;
  rows.reserve(ranking.size());
  for (const size_t i : ranking) {
    const auto& [id, window] = frames[i];
    rows.push_back({amounts[i].blocks, amounts[i].bytes, id, window.to_ts - window.from_ts});
  }
  return TableOf({"allocations", "bytes", "frame_id", "frame_dur"}, std::move(rows));
}

}  // namespace hookline::db
