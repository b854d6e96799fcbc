#include "hookline/stacks/stacks.h"

#include <sys/stat.h>

#include <algorithm>
#include <utility>

#include "namer.h"
#include "unwind_rules.h"

namespace hookline::stacks {

struct Stacks::Module {
  Module() = default;
  Module(File file, std::string path)
      : code(std::make_shared<CodeFile>(std::move(file), std::move(path))),
        rules(std::in_place, code->file()) {}

  std::shared_ptr<const CodeFile> code;  // Null if the file is out of reach, or there is none.
  std::optional<UnwindRules> rules;
  std::unordered_map<uint64_t, Place> places;  // By offset.
};

Stacks::Stacks(std::function<std::string(pid_t)> folder_of)
    : folder_of_(std::move(folder_of)), namer_(std::make_unique<Namer>()) {}
Stacks::~Stacks() = default;

void Stacks::NoteMapping(Space& space, Mapping mapping) {
  auto at = space.upper_bound(mapping.begin);
  if (at != space.end() && at->second.mapping.begin < mapping.begin) {
    space[mapping.begin] = at->second;  // The part below stays.
  }
  while (at != space.end() && at->first <= mapping.end) at = space.erase(at);
  const uint64_t end = mapping.end;
  space[end] = {std::move(mapping)};
}

bool Stacks::Knows(pid_t pid, const Mapping& mapping) {
  const Space& space = spaces_[pid];
  const auto known = space.upper_bound(mapping.begin);
  return known != space.end() && known->second.mapping.inode == mapping.inode &&
         known->second.mapping.begin <= mapping.begin;
}

void Stacks::NoteFork(pid_t pid, pid_t parent) { spaces_[pid] = Space(spaces_[parent]); }

std::shared_ptr<Stacks::Module> Stacks::ModuleOf(pid_t pid, const Mapping& mapping) {
  // Each holds a descriptor, and a build may run any number of programs.
  constexpr size_t kMostIdle = 128;
  std::optional<File> file = OpenMapped(folder_of_(pid), mapping);
  if (!file) return std::make_shared<Module>();
  struct stat status{};
  if (mapping.inode != 0) fstat(file->descriptor(), &status);
  if (modules_.size() > kMostIdle) {
    std::erase_if(modules_, [](const auto& entry) { return entry.second.use_count() == 1; });
  }
  std::shared_ptr<Module>& module =
      modules_[{mapping.path, mapping.inode, status.st_size,
                (status.st_mtim.tv_sec * 1'000'000'000) + status.st_mtim.tv_nsec}];
  if (module == nullptr) module = std::make_shared<Module>(std::move(*file), mapping.path);
  return module;
}

const Stacks::Place& Stacks::StandIn(const std::string& name, const std::string& module) {
  Place& place = stand_ins_[name];
  if (place.id == 0) {
    place = {.id = ++last_id_, .rule = &UnwindRule::ByFramePointer()};
    namer_->Add({.id = place.id, .module = module, .frames = {{.name = name}}});
  }
  return place;
}

const Stacks::Place& Stacks::PlaceOf(pid_t pid, Space& space, uint64_t address, bool is_running) {
  // Fewer say nothing about single instructions.
  constexpr uint32_t kHitsToDisassemble = 4;
  const auto found = space.upper_bound(address);
  if (found == space.end() || address < found->second.mapping.begin) {
    space.has_missed = true;
    return StandIn("(unknown)");
  }
  auto& [mapping, module] = found->second;
  if (mapping.inode == 0 && mapping.path != "[vdso]") return StandIn("(generated code)");
  if (module == nullptr) module = ModuleOf(pid, mapping);
  const uint64_t offset = address - mapping.begin + mapping.offset;
  const std::optional<uint64_t> own = module->code ? module->code->AddressAt(offset) : std::nullopt;
  if (!own) return StandIn(UnnamedIn(mapping.path), mapping.path);

  Place& place = module->places[offset];
  if (place.id == 0) {
    place = {.id = ++last_id_, .rule = &module->rules->At(*own)};
    namer_->Name(module->code, *own, place.id);
  }
  if (is_running && ++place.hits == kHitsToDisassemble) namer_->Disassemble(module->code, *own);
  return place;
}

Stack Stacks::Unwind(pid_t pid, Space& space, Registers registers, std::string_view top,
                     bool is_running) {
  constexpr size_t kMostFrames = 1024;
  const StackCopy copy = {registers.sp, top};
  Stack stack;
  // A return address may be the next line's, or the next function's.
  for (bool was_interrupted = true;;) {
    const Place& place =
        PlaceOf(pid, space, registers.pc - (was_interrupted ? 0 : 1), is_running && stack.empty());
    stack.push_back(place.id);
    if (place.rule->is_outermost) break;
    const std::optional<Registers> caller = place.rule->Caller(registers, copy);
    if (caller && caller->pc == 0) break;
    if (!caller || stack.size() == kMostFrames) {
      stack.push_back(StandIn("(callers unknown)").id);
      break;
    }
    registers = *caller;
    was_interrupted = place.rule->is_signal_frame;
  }
  std::ranges::reverse(stack);
  return stack;
}

Stack Stacks::OfCallers(pid_t pid, Space& space, std::span<const uint64_t> return_addresses) {
  Stack stack;
  for (const uint64_t address : return_addresses) {
    stack.push_back(PlaceOf(pid, space, address - 1, /*is_running=*/false).id);
  }
  std::ranges::reverse(stack);
  return stack;
}

Stack Stacks::At(pid_t pid, uint64_t pc) {
  return {PlaceOf(pid, spaces_[pid], pc, /*is_running=*/false).id};
}

Names Stacks::TakeNames(int64_t patience_ns) { return namer_->Take(patience_ns); }

}  // namespace hookline::stacks
