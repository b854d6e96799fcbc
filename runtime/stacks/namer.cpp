#include "namer.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <tuple>
#include <utility>

#include "code_reader.h"
#include "hookline/support/error.h"

namespace hookline::stacks {
namespace {

std::chrono::nanoseconds CpuTimeOfThisThread() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

// In a large program, new addresses keep coming from units that have been forgotten. After a rest,
// each reading of a unit serves many.
std::chrono::nanoseconds RestAfter(std::chrono::nanoseconds work) {
  using namespace std::chrono_literals;
  return work < 20ms ? 0ns : std::min<std::chrono::nanoseconds>(4 * work, 1s);
}

}  // namespace

Namer::Namer() : thread_([this](const std::stop_token& stop) { Work(stop); }) {}
Namer::~Namer() = default;

void Namer::Name(std::shared_ptr<const CodeFile> code, uint64_t address, format::LocationId id) {
  const std::scoped_lock lock(mutex_);
  jobs_.push_back({std::move(code), address, id});
  ++undone_;
  changed_.notify_all();
}

void Namer::Disassemble(std::shared_ptr<const CodeFile> code, uint64_t address) {
  Name(std::move(code), address, 0);
}

void Namer::Add(format::Location location) {
  const std::scoped_lock lock(mutex_);
  names_.locations.items.push_back(std::move(location));
}

Names Namer::Take(int64_t patience_ns) {
  std::unique_lock lock(mutex_);
  // Only at the end is there time for so long a wait. Only root may take back its priority.
  if (patience_ns > 1'000'000'000 && tid_ != 0)
    setpriority(PRIO_PROCESS, tid_, std::max(getpriority(PRIO_PROCESS, 0), 0));
  if (patience_ns > 0) {
    is_awaited_ = true;
    changed_.notify_all();
    changed_.wait_for(lock, std::chrono::nanoseconds(patience_ns), [this] { return undone_ == 0; });
    is_awaited_ = false;
  }
  return std::exchange(names_, {});
}

void Namer::Work(const std::stop_token& stop) {
  // It must take little of a core that the program wants, and none by waking.
  constexpr int kNiceness = 10;
  const sched_param none{};
  sched_setscheduler(0, SCHED_BATCH, &none);
  setpriority(PRIO_PROCESS, 0, std::max(getpriority(PRIO_PROCESS, 0), 0) + kNiceness);
  std::unique_lock lock(mutex_);
  tid_ = gettid();
  while (changed_.wait(lock, stop, [this] { return !jobs_.empty(); }) && !stop.stop_requested()) {
    std::vector<Job> batch = std::exchange(jobs_, {});
    lock.unlock();
    const std::chrono::nanoseconds start = CpuTimeOfThisThread();
    std::ranges::sort(batch, {}, [](const Job& job) { return std::tie(job.code, job.address); });
    for (const Job& job : batch) {
      if (!stop.stop_requested()) Do(job);
    }
    lock.lock();
    undone_ -= batch.size();
    changed_.notify_all();
    changed_.wait_for(lock, stop, RestAfter(CpuTimeOfThisThread() - start),
                      [this] { return is_awaited_; });
  }
}

CodeReader& Namer::ReaderOf(const std::shared_ptr<const CodeFile>& code) {
  if (!readers_.contains(code)) {
    std::erase_if(readers_, [](const auto& entry) { return entry.first.use_count() == 1; });
    const auto added = readers_.emplace(code, std::make_unique<CodeReader>(*code)).first;
    NoteFailure(added->second->source().failure());
  }
  size_t others_bytes = 0;
  for (const auto& [other, reader] : readers_) {
    if (other == code) continue;
    if (others_bytes + reader->source().held_bytes() > SourceIndex::kMostHeldBytes) {
      reader->source().ForgetUnits();
    }
    others_bytes += reader->source().held_bytes();
  }
  return *readers_[code];
}

void Namer::Do(const Job& job) try {
  CodeReader& reader = ReaderOf(job.code);
  if (job.id != 0)
    return Add({job.id, job.code->path(), job.address, reader.FramesAt(job.address)});
  if (std::optional<format::Disassembly> listing = reader.DisassemblyAround(job.address)) {
    const std::scoped_lock lock(mutex_);
    names_.disassemblies.push_back(std::move(*listing));
  }
} catch (const Error& error) {
  NoteFailure(error.what());
}

void Namer::NoteFailure(const std::string& message) {
  const std::scoped_lock lock(mutex_);
  if (!message.empty()) names_.failure = message;
}

}  // namespace hookline::stacks
