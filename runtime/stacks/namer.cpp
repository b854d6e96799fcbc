#include "namer.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <set>
#include <utility>

#include "hookline/names/qualified_name.h"
#include "hookline/stacks/disassembler.h"
#include "hookline/stacks/source_index.h"
#include "hookline/stacks/symbols.h"
#include "hookline/support/error.h"

namespace hookline::stacks {

class Namer::Reader {
 public:
  explicit Reader(const CodeFile& code)
      : code_(code),
        debug_file_(FindDebugFile(code)),
        symbols_(ReadSymbols(code, debug_file_)),
        source_(debug_file_ ? *debug_file_ : code.file()) {}

  std::vector<format::SourceFrame> FramesAt(uint64_t address) {
    std::vector<format::SourceFrame> frames = source_.FramesAt(address);
    format::SourceFrame& function = frames.front();
    if (const Symbol* symbol = SymbolAt(symbols_, address)) {
      function.symbol = symbol->name;
      function.name = QualifiedName(symbol->name);
    }
    if (function.name.starts_with("__hookline_") || function.name.starts_with("hookline::hooks::"))
      return {{.name = format::kHookFunction}};
    if (function.name.empty()) function.name = UnnamedIn(code_.path());
    return frames;
  }

  std::optional<format::Disassembly> DisassemblyAround(uint64_t address) {
    constexpr uint64_t kMostBytes = 256 << 10;
    const Symbol* symbol = SymbolAt(symbols_, address);
    if (symbol == nullptr || !disassembled_.insert(symbol).second) return std::nullopt;
    format::Disassembly listing = {code_.path(), FramesAt(address).front().name};
    for (const DecodedInstruction& each : stacks::Disassemble(
             code_.CodeAt(symbol->address, std::min(symbol->size, kMostBytes)), symbol->address)) {
      format::SourceFrame place = source_.LineAt(each.address);
      listing.items.push_back({each.address, TextOf(each), std::move(place.file), place.line});
    }
    return listing;
  }

 private:
  [[nodiscard]] std::string TextOf(const DecodedInstruction& instruction) const {
    const auto& [address, mnemonic, operands] = instruction;
    if (operands.empty()) return mnemonic;
    std::string text = mnemonic + " " + operands;
    if (const size_t digits = operands.find("0x"); digits <= 1) {  // A branch's target.
      const Symbol* target = SymbolAt(symbols_, std::strtoull(&operands[digits], nullptr, 16));
      if (target != nullptr && target != SymbolAt(symbols_, address)) {
        text += fmt::format(" <{}>", QualifiedName(target->name));
      }
    }
    return text;
  }

  const CodeFile& code_;
  std::optional<File> debug_file_;
  std::vector<Symbol> symbols_;
  SourceIndex source_;
  std::set<const Symbol*> disassembled_;
};

std::string UnnamedIn(const std::string& module) {
  return fmt::format("(unnamed in {})", std::filesystem::path(module).filename().string());
}

Namer::Namer() : thread_([this](const std::stop_token& stop) { Work(stop); }) {}
Namer::~Namer() = default;

void Namer::Name(std::shared_ptr<const CodeFile> code, uint64_t address, format::LocationId id) {
  const std::scoped_lock lock(mutex_);
  jobs_.push_back({std::move(code), address, id});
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
    setpriority(PRIO_PROCESS, tid_, getpriority(PRIO_PROCESS, 0));
  changed_.wait_for(lock, std::chrono::nanoseconds(patience_ns), [this] { return jobs_.empty(); });
  return std::exchange(names_, {});
}

void Namer::Work(const std::stop_token& stop) {
  // It must take little of a core that the program wants, and none by waking.
  constexpr int kNiceness = 10;
  const sched_param none{};
  sched_setscheduler(0, SCHED_BATCH, &none);
  std::ignore = nice(kNiceness);
  std::unique_lock lock(mutex_);
  tid_ = gettid();
  while (changed_.wait(lock, stop, [this] { return !jobs_.empty(); }) && !stop.stop_requested()) {
    const Job job = jobs_.front();
    lock.unlock();
    std::string failure;
    try {
      Do(job);
    } catch (const Error& error) {
      failure = error.what();
    }
    lock.lock();
    if (!failure.empty()) names_.failure = failure;
    jobs_.pop_front();
    changed_.notify_all();
  }
}

void Namer::Do(const Job& job) {
  if (!readers_.contains(job.code)) {
    std::erase_if(readers_, [](const auto& entry) { return entry.first.use_count() == 1; });
    readers_.emplace(job.code, std::make_unique<Reader>(*job.code));
  }
  Reader& reader = *readers_[job.code];
  if (job.id != 0)
    return Add({job.id, job.code->path(), job.address, reader.FramesAt(job.address)});
  if (std::optional<format::Disassembly> listing = reader.DisassemblyAround(job.address)) {
    const std::scoped_lock lock(mutex_);
    names_.disassemblies.push_back(std::move(*listing));
  }
}

}  // namespace hookline::stacks
