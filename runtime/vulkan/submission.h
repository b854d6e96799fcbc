#pragma once

// Work that has been handed to a queue, with all that is needed to read its results.

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "recording.h"

namespace hookline::vulkan {

struct Execution {
  VkCommandBuffer handle;
  std::string title;
  std::shared_ptr<const Recording> recording;
};

// A run of command buffers between two of the layer's own: the first resets their queries, and the
// second copies the results to `pages`. So a command buffer can be submitted again at once.
struct Segment {
  enum Mark : uint32_t { kNotBegun, kBegun, kEnded };

  [[nodiscard]] Mark progress() const { return mark ? static_cast<Mark>(mark->mark()) : kBegun; }

  std::vector<Execution> executions;
  std::shared_ptr<Recording> outside;  // Has timestamps around them, if they have none within.
  std::map<const QueryBlock*, Pool<Page>::Loan> pages;
  Pool<Page>::Loan mark;  // Null if the layer could add nothing.
  std::vector<Pool<VkCommandBuffer>::Loan> own_commands;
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
  Pool<VkFence>::Loan fence;
  std::vector<Submission> submissions;
};

}  // namespace hookline::vulkan
