#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "capture_state.h"
#include "control/lobby.h"
#include "events/event_pool.h"
#include "events/thread_ids.h"
#include "events/thread_reader.h"
#include "functions/enable_table.h"
#include "system/segment.h"

namespace hookline::recorder {

// One process from the moment it is attached. Destroying this leaves the process as it was.
class RecordedProcess {
 public:
  // Throws `Error` if another recorder has the process.
  RecordedProcess(Segment control, const Lobby& lobby, CaptureState& capture);

  // Returns the number of events taken.
  size_t Poll();
  void FollowSelection() { enable_table_.Update(); }
  // False if it has not loaded the Vulkan layer.
  bool RequestGpuFrame() { return enable_table_.Signal(HOOKLINE_GPU_REQUEST_NOTE); }
  void Flush();
  // Takes everything up to this moment and ends the tracks.
  void Finish();

  // It has exited or called `exec`.
  [[nodiscard]] bool HasEnded() const { return control_.Status().shm_nattch <= 1; }
  [[nodiscard]] int32_t control_id() const { return control_.id(); }
  [[nodiscard]] pid_t pid() const { return static_cast<pid_t>(process_.pid); }

 private:
  // Makes this recorder the process's only one, for as long as it exists.
  class Claim {
   public:
    Claim(const Segment& control, int32_t lobby);
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;
    ~Claim();

    // True if the process had taken this recorder for gone, as it does when it leaves the IPC
    // namespace.
    bool Renew();

   private:
    abi::Control& control_;
    int32_t lobby_;
  };

  [[nodiscard]] EventContext ContextUntilNow() const;
  ThreadReader* ReaderOf(uint32_t slot_index, bool from_now);
  // Returns the number of events taken. Threads that are dead, or all if `last`, end.
  size_t ReadThreads(bool last);
  void NoteUnrecordedEvents();
  void ResumeIfPaused();

  CaptureState& capture_;
  Segment control_;
  Claim claim_;
  format::Process process_;
  ThreadIds thread_ids_;
  EventPool pool_;
  EnableTable enable_table_;
  NoteHandler notes_;
  std::vector<std::unique_ptr<ThreadReader>> readers_;  // By slot.
  int64_t checked_for_drops_ns_;
};

}  // namespace hookline::recorder
