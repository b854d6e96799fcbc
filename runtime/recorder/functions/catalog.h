#pragma once

#include <sys/types.h>

#include <map>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "hookline/abi/control.h"
#include "hookline/format/records.h"

namespace hookline::recorder {

struct Guard {
  uint32_t flag_index;
  format::FunctionId function;  // 0 for a note.
  const std::string* note_name = nullptr;
};

// Every function of every module seen so far. A function keeps one id across processes, reloads
// and copies: its identity is its module, its symbol and, if it is local, its file.
class Catalog {
 public:
  // Reads the module's file, unless it is known. Throws `Error` if the file is gone or changed.
  const std::vector<Guard>& GuardsOf(const abi::Module& module, pid_t pid);

  // A function without hooks. It is not among the news.
  format::Function& AddProbed(format::Function function);
  // For a zone on a GPU's queue. Labels can be made up at run time, so their number is limited.
  format::FunctionId GpuFunction(const std::string& name);
  // Its zones do not stand for whole calls.
  void MarkPartial(format::FunctionId id);

  // Those added or changed since the last call.
  std::vector<format::Function*> TakeNews();

  [[nodiscard]] const std::vector<format::Function>& functions() const { return functions_; }
  [[nodiscard]] const std::set<std::string>& note_names() const { return note_names_; }

 private:
  using FileKey = std::tuple<std::string, uint64_t, int64_t, int64_t>;

  std::vector<format::Function> functions_;
  std::unordered_map<std::string, format::FunctionId> ids_;
  std::map<FileKey, std::vector<Guard>> modules_;
  std::vector<format::FunctionId> news_;
  std::set<std::string> note_names_;
  std::unordered_map<std::string, format::FunctionId> gpu_ids_;
};

}  // namespace hookline::recorder
