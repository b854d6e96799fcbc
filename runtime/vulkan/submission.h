#pragma once

// Work that has been handed to a queue, with all that is needed to read its results.

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "query_reader.h"
#include "recording.h"

namespace hookline::vulkan {

struct Execution {
  VkCommandBuffer handle;
  std::string title;
  std::shared_ptr<const Recording> recording;
};

// A run of command buffers whose queries are all reset before the first. So one that comes twice
// begins another, as does one that is timed from outside.
struct Segment {
  enum Mark : uint32_t { kNotBegun, kBegun, kEnded };

  [[nodiscard]] bool HasOpaque() const {
    return std::ranges::any_of(executions,
                               [](const Execution& each) { return each.recording->is_opaque; });
  }

  std::vector<Execution> executions;
  std::shared_ptr<Recording> outside;  // Has timestamps around them, if they may have none within.
  std::map<const Recording*, std::shared_ptr<Reading>> readings;
  Pool<Page>::Loan mark;  // Only with breadcrumbs.
  // The layer's own, either of which may be null.
  Pool<VkCommandBuffer>::Loan opening;
  Pool<VkCommandBuffer>::Loan closing;
};

// One `VkSubmitInfo`.
struct Submission {
  uint64_t number = 0;
  int64_t submit_ns = 0;
  std::vector<std::string> queue_labels;
  size_t continued_queue_labels = 0;  // The first so many were around the submission before too.
  std::vector<Segment> segments;
  std::optional<format::GpuReport> report;  // If it is of a frame that is being captured.
};

// One call's submissions.
struct Pending {
  [[nodiscard]] Completion& completion() const { return *carrier.completion; }

  Carrier carrier;
  Pool<VkFence>::Loan own_fence;
  std::vector<Submission> submissions;
  Pool<VkCommandBuffer>::Loan copies;  // All that there is in a call of the layer's own.
};

}  // namespace hookline::vulkan
