#include "kernel/perf_events.h"

#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cerrno>
#include <ctime>
#include <optional>
#include <queue>

namespace hookline::recorder {
namespace {

constexpr size_t kLeastRingBytes = 32 << 10;

rlim_t LimitOn(int resource) {
  rlimit limit{};
  getrlimit(resource, &limit);
  return limit.rlim_cur;
}

// For each core. The kernel counts an ordinary user's rings against what that user's programs may
// lock, as for io_uring, so they must leave room.
size_t RingBytes(size_t scale = 1) {
  const size_t cores = get_nprocs_conf();
  const size_t wanted = std::clamp<size_t>((scale << 23) / cores, 512 << 10, scale << 21);
  const size_t allowed = geteuid() == 0 ? wanted : LimitOn(RLIMIT_MEMLOCK) / 2 / cores;
  return std::bit_floor(std::min(wanted, allowed));
}

// A sample takes a whole stack's room, so at a high rate the usual ring lasts only milliseconds.
size_t RingScaleFor(const std::vector<perf_event_attr>& events) {
  constexpr uint64_t kPerSecondForOneRing = 2500;
  uint64_t per_second = 0;
  for (const perf_event_attr& event : events) {
    if (event.sample_stack_user == 0) continue;
    per_second += event.freq != 0 ? event.sample_freq : 1'000'000'000 / event.sample_period;
  }
  return std::clamp<size_t>(per_second / kPerSecondForOneRing, 1, 4);
}

File OpenPerfEvent(perf_event_attr event, pid_t tid, int cpu) {
  event.size = sizeof event;
  event.exclude_hv = 1;
  return File::Adopt("a perf event", static_cast<int>(syscall(SYS_perf_event_open, &event, tid, cpu,
                                                              -1, PERF_FLAG_FD_CLOEXEC)));
}

}  // namespace

class PerfEvents::Ring {
 public:
  Ring(int descriptor, void* address, size_t size_bytes)
      : descriptor_(descriptor),
        page_(static_cast<perf_event_mmap_page*>(address)),
        size_bytes_(size_bytes),
        data_(static_cast<char*>(address) + page_->data_offset, page_->data_size) {}
  Ring(const Ring&) = delete;
  Ring& operator=(const Ring&) = delete;
  ~Ring() { munmap(page_, size_bytes_); }

  // Null if it cannot be locked in memory.
  static std::unique_ptr<Ring> Map(int descriptor, size_t bytes) {
    if (bytes < kLeastRingBytes) return nullptr;
    const size_t whole = bytes + getpagesize();
    void* address = mmap(nullptr, whole, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    return address != MAP_FAILED ? std::make_unique<Ring>(descriptor, address, whole) : nullptr;
  }

  // The oldest record, until `Pop`.
  std::optional<PerfRecord> Front(const std::unordered_map<uint64_t, size_t>& events_by_id) {
    // Acquiring the head makes the records before it visible.
    if (std::atomic_ref(page_->data_head).load(std::memory_order_acquire) == page_->data_tail) {
      return std::nullopt;
    }
    std::string_view bytes = data_.substr(page_->data_tail % data_.size());
    PerfRecord record = {.header = *reinterpret_cast<const perf_event_header*>(bytes.data())};
    if (record.header.size > bytes.size()) {
      bytes = wrapped_.assign(bytes).append(data_.substr(0, record.header.size - bytes.size()));
    }
    record.body = bytes.substr(0, record.header.size).substr(sizeof record.header);

    // The common fields begin a sample, and end any other record.
    constexpr size_t kCommonBytes = 32;
    const bool is_sample = record.header.type == PERF_RECORD_SAMPLE;
    std::string_view common = record.body.substr(is_sample ? 0 : record.body.size() - kCommonBytes);
    if (is_sample) {
      const auto event = events_by_id.find(TakeField(common));
      record.event = event != events_by_id.end() ? event->second : 0;
      record.body.remove_prefix(kCommonBytes);
    }
    record.pid = TakeField<pid_t>(common);
    record.tid = TakeField<pid_t>(common);
    record.ts_ns = TakeField<int64_t>(common);
    record.cpu = TakeField<uint32_t>(common);
    return record;
  }

  void Pop(const PerfRecord& front) {
    // Releasing the tail lets the kernel overwrite only what has been read.
    std::atomic_ref(page_->data_tail)
        .store(page_->data_tail + front.header.size, std::memory_order_release);
  }

  [[nodiscard]] int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
  perf_event_mmap_page* page_;
  size_t size_bytes_;
  std::string_view data_;
  std::string wrapped_;
};

int TryPerfEvent(perf_event_attr event) {
  event.disabled = 1;
  return OpenPerfEvent(event, 0, -1).descriptor() < 0 ? errno : 0;
}

uint32_t PerfEvents::StackBytes() {
  const size_t ring_bytes = std::max(RingBytes(), kLeastRingBytes);
  return std::clamp<size_t>(ring_bytes / 32, std::min<size_t>(16 << 10, ring_bytes / 8), 32 << 10);
}

PerfEvents::PerfEvents(std::vector<perf_event_attr> events)
    : events_(std::move(events)), descriptors_(events_.size()), rings_(get_nprocs_conf()) {
  for (perf_event_attr& event : events_) {
    event.sample_type |=
        PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU;
    event.sample_id_all = event.inherit = event.use_clockid = 1;
    event.clockid = CLOCK_MONOTONIC;
  }
}

PerfEvents::~PerfEvents() = default;

// The kernel maps no buffer for an inherited event unless the event is bound to one core.
int PerfEvents::Follow(pid_t tid, bool from_next_exec) {
  // The rest of the recorder needs descriptors too.
  const rlim_t most_files = LimitOn(RLIMIT_NOFILE);
  if (events_by_id_.size() + (rings_.size() * events_.size()) >
      most_files - std::min<rlim_t>(1024, most_files / 2)) {
    return EMFILE;
  }
  // All or nothing, since a thread that is seen on some cores would seem blocked on the others.
  std::vector<std::pair<size_t, File>> files;
  std::vector<std::unique_ptr<Ring>> new_rings(rings_.size());
  for (int cpu = 0; cpu < std::ssize(rings_); ++cpu) {
    for (size_t i = 0; i < events_.size(); ++i) {
      perf_event_attr event = events_[i];
      event.disabled = event.enable_on_exec = from_next_exec ? 1 : 0;
      File file = OpenPerfEvent(event, tid, cpu);
      if (file.descriptor() < 0 && errno == ENODEV) break;
      if (file.descriptor() < 0) return errno;
      const Ring* ring = (rings_[cpu] != nullptr ? rings_ : new_rings)[cpu].get();
      if (ring == nullptr) {
        new_rings[cpu] = Ring::Map(file.descriptor(), RingBytes(RingScaleFor(events_)));
        if (new_rings[cpu] == nullptr) return ENOMEM;
      } else if (ioctl(file.descriptor(), PERF_EVENT_IOC_SET_OUTPUT, ring->descriptor()) != 0) {
        return errno;
      }
      files.emplace_back(i, std::move(file));
    }
  }
  for (size_t cpu = 0; cpu < rings_.size(); ++cpu) {
    if (new_rings[cpu] != nullptr) rings_[cpu] = std::move(new_rings[cpu]);
  }
  for (auto& [event, file] : files) {
    uint64_t id = 0;
    ioctl(file.descriptor(), PERF_EVENT_IOC_ID, &id);
    events_by_id_[id] = event;
    descriptors_[event].push_back(std::move(file));
  }
  return 0;
}

void PerfEvents::SetEnabled(size_t event, bool enabled) const {
  for (const File& file : descriptors_[event]) {
    ioctl(file.descriptor(), enabled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
  }
}

// Whatever led to a record from before `until_ns` is in the buffers by now, on whichever core.
void PerfEvents::Drain(int64_t until_ns, const std::function<void(const PerfRecord&)>& take) {
  using Next = std::pair<PerfRecord, Ring*>;
  const auto is_later = [](const Next& a, const Next& b) { return a.first.ts_ns > b.first.ts_ns; };
  std::priority_queue<Next, std::vector<Next>, decltype(is_later)> fronts;
  const auto look = [&](Ring* ring) {
    const std::optional<PerfRecord> front = ring->Front(events_by_id_);
    if (front && front->ts_ns <= until_ns) fronts.emplace(*front, ring);
  };
  for (const std::unique_ptr<Ring>& ring : rings_) {
    if (ring != nullptr) look(ring.get());
  }
  while (!fronts.empty()) {
    const auto [record, ring] = fronts.top();
    fronts.pop();
    take(record);
    ring->Pop(record);
    look(ring);
  }
}

}  // namespace hookline::recorder
