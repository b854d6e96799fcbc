#include "kernel/blocked_stacks.h"

#include <sys/uio.h>

#include <array>
#include <bit>
#include <utility>

#include "kernel/blocked_call.h"

namespace hookline::recorder {
namespace {

// In pieces, since a read fails as a whole if any of it lies beyond the stack.
std::string_view ReadStack(pid_t tid, uint64_t sp) {
  constexpr size_t kPieceBytes = 4096;
  constexpr size_t kPieces = 8;
  thread_local std::array<char, kPieceBytes * kPieces> buffer;
  std::array<iovec, kPieces> pieces{};
  for (iovec& piece : pieces) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    piece = {reinterpret_cast<void*>(sp), kPieceBytes - (sp % kPieceBytes)};
    sp += piece.iov_len;
  }
  const iovec whole = {buffer.data(), buffer.size()};
  const ssize_t count = process_vm_readv(tid, &whole, 1, pieces.data(), pieces.size(), 0);
  return {buffer.data(), static_cast<size_t>(std::max<ssize_t>(count, 0))};
}

}  // namespace

void BlockedStacks::Begin(const std::optional<blocked_call>& call) {
  call_ = call;
  sight_.reset();
}

void BlockedStacks::Look(pid_t pid, pid_t tid, CaptureState& capture) {
  const std::optional<blocked_call> call = call_ ? call_ : ReadBlockedCall(pid, tid);
  if (!call) return;
  stacks::Registers registers = {.pc = call->pc, .sp = call->sp};
  if (call_) registers = {call->pc, call->sp, call->fp, call->other};
  // The counter is past the system call, which may end its line or its function.
  if (call->number >= 0) --registers.pc;
  const std::string_view top = ReadStack(tid, registers.sp);
  const int64_t ts_ns = NowNs();
  sight_ = {capture.stacks().Unwind(pid, registers, top, /*is_running=*/false), CauseOf(*call),
            ts_ns};
}

void BlockedStacks::Account(format::ThreadState& state, int64_t period_ns, TraceOutput& output) {
  constexpr size_t kMostSites = 64;
  if (sites_.size() > kMostSites) sites_.clear();
  // Without the scheduler's registers, only their length tells a thread's waits apart. The recorder
  // sees every wait of the last class.
  const uint64_t length =
      std::min<uint64_t>(std::bit_width<uint64_t>(state.duration_ns >> 16) / 2, 4);
  Site& site = sites_[call_ ? Key(call_->pc, call_->sp) : Key(0, length)];
  // What was read after the thread woke is of something else.
  if (sight_ && sight_->ts_ns <= state.ts_ns + state.duration_ns) {
    site.last = *sight_;
    if (state.cause.empty()) state.cause = sight_->cause;
  }
  site.unsampled_ns += state.duration_ns;
  if (period_ns == 0) site.unsampled_ns = 0;
  if (period_ns == 0 || site.unsampled_ns < period_ns) return;
  output.Add(format::Sample{.track = state.track,
                            .ts_ns = state.ts_ns,
                            .duration_ns = std::exchange(site.unsampled_ns, 0),
                            .event = format::kBlockedEvent,
                            .stack = site.last.stack});
}

}  // namespace hookline::recorder
