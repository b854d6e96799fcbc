#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "hookline/format/system_records.h"
#include "hookline/stacks/mapping.h"
#include "hookline/stacks/registers.h"

namespace hookline::stacks {

class Namer;
struct UnwindRule;

// Outermost first.
using Stack = std::vector<format::LocationId>;

struct Names {
  format::Locations locations;
  std::vector<format::Disassembly> disassemblies;
  std::string failure;  // Why some are missing, if any is.
};

// What stands for the functions of a module that have no symbol.
std::string UnnamedIn(const std::string& module);

// Turns the stacks of any number of processes into lists of locations, and names those.
class Stacks {
  struct Module;
  struct Region {
    Mapping mapping;
    std::shared_ptr<Module> module;  // Once an address in it has been seen.
  };

 public:
  // A process's code, by end. One is kept here for each pid, as the kernel tells of it. Whoever
  // reads stacks at another pace keeps their own.
  struct Space : std::map<uint64_t, Region> {
    bool has_missed = false;  // An address lay outside it.
  };

  // `folder_of` gives a process's folder in /proc.
  explicit Stacks(std::function<std::string(pid_t)> folder_of);
  ~Stacks();

  // A process's code, as it changes. A mapping replaces those that it overlaps.
  static void NoteMapping(Space& space, Mapping mapping);
  void NoteMapping(pid_t pid, Mapping mapping) { NoteMapping(spaces_[pid], std::move(mapping)); }
  [[nodiscard]] bool Knows(pid_t pid, const Mapping& mapping);
  void NoteFork(pid_t pid, pid_t parent);
  void Forget(pid_t pid) { spaces_.erase(pid); }

  // `top` is the stack's memory from `registers.sp` on. Where threads are often found running, the
  // code is disassembled.
  Stack Unwind(pid_t pid, Space& space, Registers registers, std::string_view top, bool is_running);
  Stack Unwind(pid_t pid, Registers registers, std::string_view top, bool is_running) {
    return Unwind(pid, spaces_[pid], registers, top, is_running);
  }
  // From return addresses, innermost first, as `backtrace` gives them.
  Stack OfCallers(pid_t pid, Space& space, std::span<const uint64_t> return_addresses);
  // Of one instruction alone.
  Stack At(pid_t pid, uint64_t pc);

  // Of no code at all.
  Stack Named(const std::string& name) { return {StandIn(name).id}; }

  // Those found since the last call. Waits this long for the rest.
  Names TakeNames(int64_t patience_ns);

 private:
  struct Place {
    format::LocationId id = 0;
    uint32_t hits = 0;
    const UnwindRule* rule = nullptr;
  };

  // `is_running` if the instruction there is the innermost.
  const Place& PlaceOf(pid_t pid, Space& space, uint64_t address, bool is_running);
  std::shared_ptr<Module> ModuleOf(pid_t pid, const Mapping& mapping);
  const Place& StandIn(const std::string& name, const std::string& module = "");

  std::function<std::string(pid_t)> folder_of_;
  std::unordered_map<pid_t, Space> spaces_;
  // By path, inode, size and time of change.
  std::map<std::tuple<std::string, uint64_t, int64_t, int64_t>, std::shared_ptr<Module>> modules_;
  std::unordered_map<std::string, Place> stand_ins_;
  format::LocationId last_id_ = 0;
  std::unique_ptr<Namer> namer_;
};

}  // namespace hookline::stacks
