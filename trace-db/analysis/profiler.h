#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/function_catalog.h"
#include "analysis/functions.h"
#include "analysis/series.h"
#include "hookline/core/comparison.h"
#include "sqlite.h"
#include "zone/window_reader.h"

namespace hookline::db {

// The threads that have zones and none of the samples, without GPU queues.
std::vector<uint32_t> OtherThreads(const Connection& connection, std::span<const Sample> samples);

// Makes the profiles that `core::Comparison` takes. They must not outlive the connection.
class Profiler {
 public:
  // `clock` is that of the samples that it will be given.
  Profiler(const Connection& connection, Clock clock,
           size_t most_paths = core::WindowProfiler::kMostPaths);

  // An even spread of `samples` that takes about this many zones to read, on so many threads.
  [[nodiscard]] std::vector<Sample> Thin(std::span<const Sample> samples, int64_t zones,
                                         size_t threads = 1) const;

  // What each sample's own thread did during it.
  core::Profile Of(std::span<const Sample> samples);
  // The calls that these threads made wholly within the samples, and any within `windows`.
  core::Profile OfOthers(std::span<const Sample> samples, std::span<const uint32_t> threads,
                         std::vector<core::Window> windows = {});
  core::Profile Of(std::vector<core::Window> windows, int64_t frames,
                   core::WindowProfiler::Edges edges,
                   const WindowReader::PausesIn& pauses_in = nullptr);

  [[nodiscard]] Clock clock() const { return clock_; }
  [[nodiscard]] WindowReader& reader() { return reader_; }
  [[nodiscard]] FunctionNames& names() { return names_; }

 private:
  const Connection& connection_;
  Clock clock_;
  size_t most_paths_;
  WindowReader reader_;
  FunctionNames names_;
  std::shared_ptr<FunctionCatalog> catalog_ = std::make_shared<FunctionCatalog>(connection_);
  int64_t zone_cost_ps_ = 0;
  double zones_per_chunk_ = 0;
  double zones_per_ns_ = 0;  // On one thread, while it is in a zone.
  int64_t zone_count_ = 0;
};

}  // namespace hookline::db
