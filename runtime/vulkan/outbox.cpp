#include "outbox.h"

#include <deque>
#include <mutex>
#include <thread>
#include <utility>

#include "channel.h"
#include "recorder_pace.h"

namespace hookline::vulkan {
namespace {

constexpr size_t kPartBytes = 256 << 10;
constexpr size_t kRoundBytes = 1 << 20;

struct Posted {
  format::GpuReport heading;
  std::vector<format::GpuItem> items;
  size_t taken = 0;
};

struct Outbox {
  static Outbox& Get() {
    static auto* outbox = new Outbox;
    return *outbox;
  }

  std::mutex mutex;  // Never held while sending, since the presenting thread takes it.
  std::deque<Posted> hangs;
  std::deque<Posted> frames;
  RecorderPace pace;
};

// Returns about how many bytes it sent, which is 0 if there was nothing.
size_t SendNextPart() {
  Outbox& outbox = Outbox::Get();
  std::unique_lock lock(outbox.mutex);
  std::deque<Posted>& queue = outbox.hangs.empty() ? outbox.frames : outbox.hangs;
  if (queue.empty()) return 0;
  Posted& posted = queue.front();
  format::GpuReport report = posted.heading;
  const abi::GpuPart part = {posted.taken, posted.items.size()};
  size_t bytes = 0;
  while (bytes < kPartBytes && posted.taken < posted.items.size()) {
    const format::GpuItem& item =
        report.items.emplace_back(std::move(posted.items[posted.taken++]));
    bytes += sizeof item + item.name.size() + item.parameters.size() + item.shaders.size();
  }
  if (posted.taken == posted.items.size()) queue.pop_front();
  lock.unlock();
  Send(report, part);
  return bytes;
}

bool IsEmpty() {
  const std::lock_guard lock(Outbox::Get().mutex);
  return Outbox::Get().hangs.empty() && Outbox::Get().frames.empty();
}

void SendShare() {
  for (size_t sent = 0, bytes = 1; bytes != 0 && sent < kRoundBytes; sent += bytes)
    bytes = SendNextPart();
  Outbox::Get().pace.NoteSent();
}

}  // namespace

void Post(format::GpuReport report) {
  std::vector<format::GpuItem> items = std::exchange(report.items, {});
  Send(report, {0, items.size()});
  if (items.empty()) return;
  Outbox& outbox = Outbox::Get();
  const std::lock_guard lock(outbox.mutex);
  auto& queue = report.kind == format::GpuReportKind::kFrame ? outbox.frames : outbox.hangs;
  queue.push_back({std::move(report), std::move(items)});
}

bool SendSomePosted() {
  if (IsEmpty() || !Outbox::Get().pace.HasCaughtUp()) return false;
  SendShare();
  return true;
}

void SendAllPosted() {
  // Counted in rounds and not by the clock, so that Ctrl-Z does not time it out.
  constexpr int64_t kPatienceRounds = std::chrono::seconds(10) / kRound;
  for (int idle_rounds = 0; !IsEmpty() && idle_rounds < kPatienceRounds;) {
    idle_rounds = SendSomePosted() ? 0 : idle_rounds + 1;
    if (!IsEmpty()) std::this_thread::sleep_for(kRound);
  }
  while (!IsEmpty()) SendShare();
}

}  // namespace hookline::vulkan
