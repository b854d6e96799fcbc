#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <unordered_map>

#include "capture_state.h"
#include "events/timeline.h"
#include "functions/enable_table.h"
#include "gpu_receiver.h"
#include "memory/heap_follower.h"
#include "memory/note_unwinder.h"

namespace hookline::recorder {

inline constexpr size_t kMaxLiveFibers = size_t{1} << 17;

struct RawNote {
  uint32_t flag_id;
  int64_t ts_ns;
  abi::Note fields;
  std::string text;
};

// Acts on what one process says through hookline.h, other than its zones.
class NoteHandler {
 public:
  NoteHandler(const format::Process& process, EnableTable& enable_table, CaptureState& capture)
      : process_(process), enable_table_(enable_table), capture_(capture) {
    enable_table.OnStackSites([this] { unwinder_.ReadMappings(); });
  }

  // `current` is the timeline of the stack that the note was made on.
  void Handle(RawNote note, Timeline& current);
  // For a switch: the fiber's timeline, or null for the thread's own stack.
  std::shared_ptr<Timeline> FiberFor(const RawNote& note);
  void EndFiber(const RawNote& note);

  [[nodiscard]] GpuReceiver& gpu() { return gpu_; }

  void FlushFibers();
  void EndFibers(int64_t ts_ns);
  void FlushStacks();
  [[nodiscard]] HeapFollower& heap() { return heap_; }

 private:
  struct Fiber {
    std::shared_ptr<Timeline> timeline;
    uint64_t last_switch = 0;
  };

  void EndStaleFibers(int64_t ts_ns);
  // Nothing for a note on a zone that began before the capture.
  std::optional<format::Note> Complete(RawNote raw, Timeline& current);
  void Store(RawNote raw, Timeline& current);
  void StoreWithStack(RawNote raw, Timeline& current);
  void Switch(bool enable, const std::string& selector);

  const format::Process& process_;
  EnableTable& enable_table_;
  CaptureState& capture_;
  HeapFollower heap_{process_, capture_};
  NoteUnwinder unwinder_{process_, capture_};
  std::unordered_map<uint64_t, Fiber> fibers_;
  uint64_t switches_ = 0;
  GpuReceiver gpu_{process_, capture_};
};

}  // namespace hookline::recorder
