#include "control/find_program.h"

#include "hookline/abi/control.h"
#include "hookline/support/error.h"
#include "system/proc.h"

namespace hookline::recorder {

std::optional<Segment> AttachControl(int32_t id) {
  std::optional<Segment> segment = Segment::Attach(id, abi::Control::kSegmentBytes);
  if (!segment && errno == EACCES) Fail("only root may record another user's process");
  if (!segment || segment->As<abi::Control>().magic != abi::Control::kMagic) return std::nullopt;
  if (segment->As<abi::Control>().version != abi::kVersion) {
    Fail("process {} was built with another version of Hookline; build it again with this one",
         segment->Status().shm_cpid);
  }
  return segment;
}

std::optional<Segment> ControlOf(pid_t pid) {
  for (const int32_t id : MappedSegments(pid)) {
    std::optional<Segment> control = AttachControl(id);
    if (control && control->Status().shm_cpid == pid) return control;
  }
  return std::nullopt;
}

Segment FindControl(pid_t pid) {
  if (std::optional<Segment> control = ControlOf(pid)) return std::move(*control);
  Fail(
      "process {} has no instrumented code, or is in another IPC namespace; build it with the flag "
      "that `hookline flags` prints",
      pid);
}

}  // namespace hookline::recorder
