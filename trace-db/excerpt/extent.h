#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "hookline/db/scope.h"

namespace hookline::db::excerpt {

// Holds its start and not its end.
struct Span {
  int64_t from_ts;
  int64_t to_ts;
};

// What an excerpt holds: these stretches of time, on each of these threads.
struct Extent {
  // Throws `Error`, naming the cause, if that would be nothing.
  Extent(const Database& database, const Scope& scope);

  // A thread of 0 stands for any. Both ends count.
  [[nodiscard]] bool Meets(int64_t thread_id, int64_t first_ts, int64_t last_ts) const;
  [[nodiscard]] bool Holds(int64_t thread_id, int64_t from_ts, int64_t to_ts) const;

  // Where zones that reach out of a span are cut. They still cross its edges, if only just, for
  // `why` tells the work of other threads from their idling by that.
  [[nodiscard]] Span Padded(Span span) const;
  // From the first of those to the last.
  [[nodiscard]] Span Whole() const { return Padded({spans.front().from_ts, spans.back().to_ts}); }

  Span capture;
  std::set<uint32_t> threads;
  std::vector<Span> spans;  // In order, and apart even when padded.

 private:
  [[nodiscard]] std::optional<Span> FirstEndingAfter(int64_t thread_id, int64_t ts) const;
};

}  // namespace hookline::db::excerpt
