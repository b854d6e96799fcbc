#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/functions.h"
#include "analysis/series.h"
#include "hookline/core/comparison.h"
#include "sqlite.h"
#include "zone/window_reader.h"

namespace hookline::db {

// Makes the profiles that `core::Comparison` takes, from one capture.
class Profiler {
 public:
  explicit Profiler(const Connection& connection);

  // An even spread of `samples` that takes about this many zones to read, on so many threads.
  [[nodiscard]] std::vector<Sample> Thin(std::span<const Sample> samples, int64_t zones,
                                         size_t threads = 1) const;

  // What each sample's own thread did during it.
  core::Profile Of(std::span<const Sample> samples);
  // The calls that these threads made wholly within the samples.
  core::Profile OfOthers(std::span<const Sample> samples, std::span<const uint32_t> threads);
  core::Profile Of(std::vector<core::Window> windows, int64_t frames,
                   core::WindowProfiler::Edges edges);

  // The threads that have zones and none of the samples.
  [[nodiscard]] std::vector<uint32_t> OtherThreads(std::span<const Sample> samples) const;

  [[nodiscard]] WindowReader& reader() { return reader_; }
  [[nodiscard]] FunctionNames& names() { return names_; }

 private:
  struct OffSpell {
    uint32_t function_id;
    int64_t from_ts;
    int64_t to_ts;
  };

  [[nodiscard]] std::unordered_set<std::string> SelectionDuring(
      std::vector<core::Window> windows) const;

  const Connection& connection_;
  WindowReader reader_;
  FunctionNames names_;
  int64_t zone_cost_ps_ = 0;
  double zones_per_chunk_ = 0;
  double zones_per_ns_ = 0;  // On one thread, while it is in a zone.
  int64_t zone_count_ = 0;
  std::vector<OffSpell> off_spells_;
};

}  // namespace hookline::db
