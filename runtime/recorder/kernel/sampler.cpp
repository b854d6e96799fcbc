#include "kernel/sampler.h"

#include <asm/perf_regs.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "hookline/support/text.h"

namespace hookline::recorder {
namespace {

// In the order of their numbers, which is how a sample has them.
#ifdef __aarch64__
constexpr std::array kRegisters = {PERF_REG_ARM64_X29, PERF_REG_ARM64_LR, PERF_REG_ARM64_SP,
                                   PERF_REG_ARM64_PC};
constexpr size_t kFpIndex = 0;
#else
constexpr std::array kRegisters = {PERF_REG_X86_BX, PERF_REG_X86_BP, PERF_REG_X86_SP,
                                   PERF_REG_X86_IP};
constexpr size_t kFpIndex = 1;
#endif

// Prime, so as not to keep step with the frames.
constexpr int32_t kUsualSamplesPerSecond = 997;
// The timer's interrupt and the copy of the stack, in a virtual machine.
constexpr double kSampleCostSeconds = 15e-6;
constexpr double kMostOfBudget = 0.3;

constexpr int64_t kFaultsPerSample = 32;
constexpr int64_t kLongestFaultNs = 20'000;

struct Counter {
  std::string_view name;
  uint32_t type;
  uint64_t config;
};

constexpr auto kCounters = std::to_array<Counter>({
    {"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {"cache-references", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES},
    {"cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
    {"branches", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
    {"branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
    {"minor-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN},
    {"major-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ},
});

const Counter& CounterNamed(const std::string& text) {
  const auto* const found = std::ranges::find(kCounters, Lowercase(Trim(text)), &Counter::name);
  if (found != kCounters.end()) return *found;
  std::vector<std::string_view> names(kCounters.size());
  std::ranges::transform(kCounters, names.begin(), &Counter::name);
  Fail("there is no counter '{}'; use {}", text, fmt::join(names, ", "));
}

perf_event_attr EventOf(uint32_t type, uint64_t config, uint64_t period, bool with_stack) {
  perf_event_attr event{};
  event.type = type;
  event.config = config;
  event.sample_period = period;
  event.exclude_kernel = 1;
  event.sample_type = PERF_SAMPLE_REGS_USER | (with_stack ? PERF_SAMPLE_STACK_USER : 0);
  event.sample_stack_user = with_stack ? PerfEvents::StackBytes() : 0;
  for (const auto number : kRegisters) event.sample_regs_user |= uint64_t{1} << number;
  return event;
}

int32_t SamplesPerSecondWithin(double budget) {
  const double affordable = budget * kMostOfBudget / kSampleCostSeconds;
  // Odd, for the same reason.
  return static_cast<int32_t>(std::min<double>(kUsualSamplesPerSecond, affordable)) | 1;
}

}  // namespace

Sampler::Sampler(CaptureState& capture) : capture_(capture) {
  const KernelOptions& options = capture.options.kernel;
  const int32_t per_second =
      options.samples_per_second.value_or(SamplesPerSecondWithin(capture.budget.share()));
  if (per_second == 0) {
    if (!options.counters.empty()) Fail("counters are sampled, so they need sampling to be on");
    return;
  }
  period_ns_ = 1'000'000'000 / per_second;
  perf_event_attr clock = EventOf(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, period_ns_, true);
  cost_share_ = per_second * kSampleCostSeconds;
  clock.exclude_kernel = 0;
  clock.exclude_kernel = TryPerfEvent(clock) != 0 ? 1 : 0;
  Add(format::kUserEvent, clock);
  // Too many for a stack each.
  Add(format::kPageFaultEvent,
      EventOf(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, kFaultsPerSample, false));

  for (const std::string& text : options.counters) {
    const Counter& counter = CounterNamed(text);
    if (std::ranges::count(names_, counter.name) != 0) continue;
    perf_event_attr event = EventOf(counter.type, counter.config, per_second, true);
    event.freq = 1;
    event.sample_type |= PERF_SAMPLE_PERIOD;
    errno = TryPerfEvent(event);
    if (errno == ENOENT || errno == EOPNOTSUPP) {
      Fail("this machine has no counter of {}; a virtual one often has none", counter.name);
    }
    if (errno != 0) FailWithErrno("cannot count {}", counter.name);
    Add(std::string(counter.name), event);
    cost_share_ += per_second * kSampleCostSeconds;
  }
}

void Sampler::Add(std::string name, perf_event_attr event) {
  names_.push_back(std::move(name));
  events_.push_back(event);
}

void Sampler::Take(const PerfRecord& record, size_t event, format::TrackId track,
                   int64_t& last_fault_ns) {
  const perf_event_attr& source = events_[event];
  std::string_view body = record.body;
  format::Sample sample = {.track = track, .ts_ns = record.ts_ns, .event = names_[event]};
  if (source.freq != 0) sample.count = TakeField(body);
  if (sample.event == format::kUserEvent) {
    sample.duration_ns = period_ns_;
    if ((record.header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL) {
      sample.event = format::kKernelEvent;
    }
  } else if (sample.event == format::kPageFaultEvent) {
    sample.count = kFaultsPerSample;
    sample.ts_ns = std::exchange(last_fault_ns, record.ts_ns);
    sample.duration_ns = record.ts_ns - sample.ts_ns;
    // Further apart, they are no burst, and the time between them is not theirs.
    if (sample.duration_ns > kFaultsPerSample * kLongestFaultNs) {
      sample.ts_ns = record.ts_ns;
      sample.duration_ns = 0;
    }
  }

  if (TakeField(body) == PERF_SAMPLE_REGS_ABI_64) {
    const auto values = TakeField<std::array<uint64_t, kRegisters.size()>>(body);
    const stacks::Registers registers = {values[3], values[2], values[kFpIndex],
                                         values[1 - kFpIndex]};
    if (source.sample_stack_user == 0) {
      sample.stack = capture_.stacks().At(record.pid, registers.pc);
    } else {
      // The room's size, the room, and how much of it the stack filled.
      const size_t room_bytes = TakeField(body);
      std::string_view rest = body.substr(std::min(room_bytes, body.size()));
      sample.stack = capture_.stacks().Unwind(
          record.pid, registers, body.substr(0, std::min(TakeField(rest), room_bytes)), true);
    }
  }
  capture_.output.Add(std::move(sample));
}

}  // namespace hookline::recorder
