#pragma once

#include <functional>
#include <string>
#include <vector>

#include "hookline/format/gpu_records.h"
#include "submission.h"

namespace hookline::vulkan {

// A zone or a command, as it ran.
struct Played {
  [[nodiscard]] bool has_times() const { return start_ticks && end_ticks; }

  format::GpuItemKind kind;
  uint32_t depth = 0;
  std::string name;
  const RecordedCommand* command = nullptr;
  bool lacks_contents = false;
  bool is_timed = false;
  bool lost_times = false;  // It has timestamps, but their results are not to be had.
  // Either makes it only a piece of its label or render pass.
  bool began_earlier = false;
  bool ends_later = false;
  std::optional<uint64_t> start_ticks;
  std::optional<uint64_t> end_ticks;
  std::vector<uint64_t> statistics;
  // How many checkpoints the queue passes before it begins, and before it ends.
  size_t first_checkpoint = 0;
  size_t last_checkpoint = 0;
};

// A submission as a tree, parents first, from its recordings and what the GPU wrote.
class Playback {
 public:
  // A label may end in a later command buffer than it began in: `open_labels` carries those.
  Playback(const Submission& submission, bool has_ended, std::vector<std::string>& open_labels);

  [[nodiscard]] const std::vector<Played>& nodes() const { return nodes_; }
  [[nodiscard]] format::GpuProgress ProgressOf(const Played& node) const;
  [[nodiscard]] size_t checkpoints_passed() const { return passed_; }

 private:
  void PlaySegment(const Segment& segment, std::vector<std::string>& open_labels);
  // Returns the labels that it leaves open.
  std::vector<std::string> Play(const Recording& recording, const std::string& title,
                                const std::vector<std::string>& open_labels, bool is_timed);
  [[nodiscard]] bool HasResults(const Recording& recording) const;
  void LoseTimes(size_t first_node);
  void PlayCommand(const Recording& recording, const RecordedCommand& command);
  void Open(format::GpuItemKind kind, std::string name, bool is_timed);
  void CloseInnermost();
  void Close(format::GpuItemKind kind, size_t floor);
  void SetToNow(size_t node, std::optional<uint64_t> Played::* time);
  void TakeTimestamp(const Recording& recording, const Query& query);
  void Checkpoint(bool was_passed);
  [[nodiscard]] const uint64_t* ResultOf(const Recording& recording, const Query& query) const;

  std::vector<Played> nodes_;
  std::vector<size_t> open_;
  bool has_ended_;
  const Segment* segment_ = nullptr;
  Segment::Mark progress_ = Segment::kNotBegun;
  bool has_gap_ = false;  // Some segment has no times even as a whole.
  std::optional<uint64_t> last_ticks_;
  bool is_current_ = false;  // False until a command buffer has its first timestamp.
  std::vector<std::pair<size_t, std::optional<uint64_t> Played::*>> awaiting_timestamp_;
  size_t checkpoints_ = 0;
  size_t passed_ = 0;
};

}  // namespace hookline::vulkan
