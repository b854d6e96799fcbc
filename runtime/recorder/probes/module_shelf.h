#pragma once

#include <sys/types.h>

#include <list>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "hookline/stacks/mapping.h"
#include "probes/plain_module.h"

namespace hookline::recorder {

// The files of code that the recorded processes use. None is opened until a rule needs it.
class ModuleShelf {
 public:
  struct Entry {
    pid_t pid = 0;  // The last to have mapped it.
    stacks::Mapping mapping;
    std::optional<PlainModule> module;  // If it is within reach.
  };

  Entry& Add(pid_t pid, const stacks::Mapping& mapping);
  // For a file that has yet to be mapped. Null unless it is a regular file.
  Entry* Add(const std::string& path);

  // Those added since the last call.
  std::vector<PlainModule*> OpenNew();
  [[nodiscard]] const std::vector<PlainModule*>& opened() const { return opened_; }

 private:
  std::list<Entry> entries_;
  std::map<std::pair<std::string, uint64_t>, Entry*> by_path_and_inode_;
  std::vector<Entry*> unopened_;
  std::vector<PlainModule*> opened_;
};

}  // namespace hookline::recorder
