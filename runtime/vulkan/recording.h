#pragma once

// What the layer knows of a command buffer's contents. It is fixed once the recording ends, and
// lives on while any submission of it is pending.

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "objects.h"
#include "resources.h"

namespace hookline::vulkan {

struct QueryBlock {
  QueryKind kind;
  Pool<Queries>::Loan queries;
  uint32_t used = 0;
  // In a render pass with several views a query takes a slot for each, and only the first is read.
  // These are the slots to read: where each run of them begins, and its length.
  std::vector<std::pair<uint32_t, uint32_t>> runs;
};

struct Query {
  uint32_t block = 0;
  uint32_t slot = 0;
};

struct RecordedCommand {
  const CommandInfo* info;
  std::string parameters;
  int64_t cpu_ns = 0;
  bool is_timed = false;  // It alone lies between two timestamps.
  std::optional<Query> statistics;
  std::shared_ptr<const Object> pipeline;           // That a draw or dispatch uses.
  std::vector<std::shared_ptr<const Object>> sets;  // That it binds.
};

struct Reading;
struct Recording;

struct Step {
  enum class Kind : uint8_t {
    kTimestamp,
    kBreadcrumb,
    kOpenLabel,
    kCloseLabel,
    kOpenPass,
    kClosePass,
    kExecute,
    kCommand,
  };

  Kind kind;
  Query query;
  uint32_t index = 0;  // A breadcrumb's mark, or a place in `commands`.
  std::string name;
  std::shared_ptr<const Recording> secondary;
};

struct Recording {
  // Null if the device is out of memory.
  std::optional<Query> TakeQuery(Resources& resources, QueryKind kind, uint32_t views);

  [[nodiscard]] VkQueryPool PoolOf(const Query& query) const {
    return blocks[query.block].queries->pool;
  }
  [[nodiscard]] uint32_t IndexOf(const Query& query) const {
    return blocks[query.block].queries->first + query.slot;
  }

  // Its own timestamps may be reset for its next run before they can be read.
  [[nodiscard]] bool NeedsOutsideTimes() const {
    return is_opaque || (is_simultaneous && !blocks.empty());
  }

  // Itself, and its secondaries.
  void ForEach(const auto& visit) const {
    visit(*this);
    for (const Recording* secondary : secondaries) secondary->ForEach(visit);
  }

  std::vector<Step> steps;
  std::vector<RecordedCommand> commands;
  std::vector<QueryBlock> blocks;
  std::vector<const Recording*> secondaries;
  Pool<Page>::Loan breadcrumbs;
  uint32_t last_breadcrumb = 0;
  // The layer has put nothing in it, and can time it only from outside.
  bool is_opaque = false;
  bool is_simultaneous = false;
  bool has_contents = false;
  // Nothing may come between the parts of a suspended render pass.
  bool begins_resumed = false;
  bool ends_suspended = false;
  // How many of its commands were kept on the chance that it is reused.
  mutable std::atomic<int64_t> speculation = 0;
  mutable std::atomic<bool> was_submitted = false;
  mutable std::weak_ptr<Reading> last_reading;  // Only for `QueryReader`.
};

inline std::optional<Query> Recording::TakeQuery(Resources& resources, QueryKind kind,
                                                 uint32_t views) {
  auto block = std::find_if(blocks.rbegin(), blocks.rend(),
                            [kind](const QueryBlock& each) { return each.kind == kind; });
  if (block == blocks.rend() || block->used + views > Queries::kCount) {
    Pool<Queries>::Loan queries = resources.BorrowQueries(kind);
    if (queries == nullptr) return std::nullopt;
    blocks.push_back({kind, std::move(queries)});
    block = blocks.rbegin();
  }
  const uint32_t slot = std::exchange(block->used, block->used + views);
  auto& runs = block->runs;
  if (runs.empty() || runs.back().first + runs.back().second != slot) runs.emplace_back(slot, 0);
  ++runs.back().second;
  return Query{static_cast<uint32_t>(blocks.rend() - block - 1), slot};
}

}  // namespace hookline::vulkan
