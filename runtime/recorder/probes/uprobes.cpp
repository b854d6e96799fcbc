#include "probes/uprobes.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <thread>

#include "events/tick_clock.h"
#include "hookline/stacks/mapping.h"
#include "hookline/support/error.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::visibility("hidden")]] const char hookline_probe_begin[], hookline_probe_end[];

// To measure probes on. The kernel emulates its `push`, and steps through its third byte, `ret`.
extern "C" [[gnu::visibility("hidden")]] void hookline_probe_specimen();
asm(".pushsection .text\n"
    ".balign 16\n"
    "hookline_probe_specimen:\n"
#ifdef __x86_64__
    "push %rbx; pop %rbx\n"
#endif
    "ret\n"
    ".popsection");

namespace hookline::recorder {
namespace {

// Linux 6.6 brought these, and older headers and libbpf lack them.
constexpr uint32_t kUprobeMulti = 48;
struct LinkRequest {
  uint32_t program;
  uint32_t target = 0;
  uint32_t attach_type = kUprobeMulti;
  uint32_t flags = 0;
  const char* path;
  const uint64_t* offsets;
  const uint64_t* reference_counters = nullptr;
  const uint64_t* cookies;
  uint32_t count;
  uint32_t probe_flags = 0;
  uint32_t pid;
  uint32_t padding = 0;
};

[[noreturn]] void RefuseProbes(std::string_view cause) {
  Fail(
      "probes are refused ({}); use sudo, or grant CAP_BPF and CAP_PERFMON, on Linux 6.10 or later",
      cause);
}

bpf_program* OnlyProgramOf(bpf_object* object) { return bpf_object__next_program(object, nullptr); }

// The median of several tries, since an interrupt may fall into any.
uint32_t TimeCallNs(uintptr_t address) {
  constexpr int kCalls = 8;
  std::array<int64_t, 9> tries{};
  for (int64_t& ns : tries) {
    const int64_t start_ns = NowNs();
    for (int i = 0; i < kCalls; ++i) reinterpret_cast<void (*)()>(address)();
    ns = (NowNs() - start_ns) / kCalls;
  }
  std::ranges::sort(tries);
  return tries[tries.size() / 2];
}

}  // namespace

Uprobes::Uprobes() {
  if (abi::kThisMachine != abi::Machine::kX86) Fail("probes need x86-64");
  Load();
  MeasureCost();
}

Uprobes::~Uprobes() = default;

void Uprobes::Load() {
  try {
    program_.emplace(std::string_view(hookline_probe_begin, hookline_probe_end), events_,
                     [](bpf_object* object) {
                       bpf_program__set_expected_attach_type(
                           OnlyProgramOf(object), static_cast<bpf_attach_type>(kUprobeMulti));
                     });
  } catch (const Error& error) {
    RefuseProbes(error.what());
  }
}

void Uprobes::MeasureCost() {
  const auto address = reinterpret_cast<uintptr_t>(&hookline_probe_specimen);
  for (const stacks::Mapping& own : stacks::ReadMappings("/proc/self")) {
    if (address < own.begin || address >= own.end) continue;
    const std::optional<File> file = stacks::OpenMapped("/proc/self", own);
    if (!file) break;
    const uint64_t offset = address - own.begin + own.offset;
    File link = Link(*file, getpid(), std::array{offset, offset + 2}, std::array<uint64_t, 2>{});
    if (link.descriptor() < 0) RefuseProbes(std::generic_category().message(errno));
    // On another thread, which some kernels leave out.
    const uint32_t both_ns = std::async(std::launch::async, TimeCallNs, address).get();
    costs_.stepped_ns =
        std::min(both_ns, std::async(std::launch::async, TimeCallNs, address + 2).get());
    costs_.emulated_ns = both_ns - costs_.stepped_ns;
    Retire(std::make_shared<File>(std::move(link)));
  }
  if (Read().empty()) Fail("probes do not see every thread here; use Linux 6.10 or later");
  events_.clear();
}

File Uprobes::Link(const File& file, pid_t pid, std::span<const uint64_t> offsets,
                   std::span<const uint64_t> cookies) const {
  if (pid <= 0) Fail("a probe needs a process");  // The kernel takes 0 for every process.
  const std::string path = fmt::format("/proc/self/fd/{}", file.descriptor());
  const LinkRequest request = {
      .program = static_cast<uint32_t>(bpf_program__fd(OnlyProgramOf(program_->object()))),
      .path = path.c_str(),
      .offsets = offsets.data(),
      .cookies = cookies.data(),
      .count = static_cast<uint32_t>(offsets.size()),
      .pid = static_cast<uint32_t>(pid)};
  return File::Adopt("probes",
                     static_cast<int>(syscall(SYS_bpf, BPF_LINK_CREATE, &request, sizeof request)));
}

// Threads that close at the same time share one wait.
void Uprobes::Retire(std::shared_ptr<void> link) {
  constexpr size_t kMostClosing = 64;
  closing_.remove_if([](const std::future<void>& each) {
    return each.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  });
  if (closing_.size() == kMostClosing) closing_.pop_front();
  closing_.push_back(
      std::async(std::launch::async, [link = std::move(link)]() mutable { link.reset(); }));
}

bool Uprobes::Describe(uint32_t site, const computed_jump& jump) {
  return bpf_map_update_elem(program_->MapDescriptor("computed_jumps"), &site, &jump, BPF_ANY) == 0;
}

// An event that one thread is still writing holds back those that others have finished.
std::deque<probe_event>& Uprobes::Read() {
  constexpr int64_t kPatienceNs = 20'000'000;
  const uint32_t sent = std::atomic_ref(shared().sent);
  for (const int64_t start_ns = NowNs();; std::this_thread::yield()) {
    received_ += program_->Read();
    if (static_cast<int32_t>(received_ - sent) >= 0 || NowNs() - start_ns > kPatienceNs) break;
  }
  if (!std::ranges::is_sorted(events_, {}, &probe_event::ts_ns)) {
    std::ranges::sort(events_, {}, &probe_event::ts_ns);
  }
  return events_;
}

void Uprobes::Release(int64_t ts_ns) { std::atomic_ref(shared().released_ns) = ts_ns; }

uint32_t Uprobes::dropped() const { return std::atomic_ref(shared().dropped); }

}  // namespace hookline::recorder
