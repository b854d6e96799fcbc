#pragma once

#include <sys/stat.h>

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "hookline/abi/control.h"
#include "hookline/format/records.h"
#include "hookline/stacks/source_index.h"
#include "probes/probe_plan.h"

namespace hookline::recorder {

// A function that has a symbol and no hooks.
struct PlainSymbol {
  uint64_t address = 0;
  std::string name;
  std::string symbol;
  bool is_indirect = false;  // An ifunc whose choice is unknown.
};

// A program or library as a place for probes. It reads each thing when that is first needed.
class PlainModule {
 public:
  PlainModule(File file, std::string path);
  PlainModule(const PlainModule&) = delete;
  PlainModule& operator=(const PlainModule&) = delete;

  // The names of its instrumented functions, and of what it marks through hookline.h.
  const std::vector<std::string>& hooked_names();
  // By address. The best known of aliases is first.
  const std::vector<PlainSymbol>& symbols();
  const std::vector<ProbeExit>& landings();

  // Throws `Error`, with the reason, if it cannot be probed.
  ProbePlan Plan(const PlainSymbol& symbol);
  // With what the module's own debug information says. A system's separate files take seconds.
  format::Function Describe(const PlainSymbol& symbol);

  // What was read of a file that has since been overwritten would put probes inside instructions.
  [[nodiscard]] bool HasChanged() const;
  [[nodiscard]] const stacks::CodeFile& code() const { return code_; }
  [[nodiscard]] const std::string& path() const { return code_.path(); }

 private:
  const CodeMap& map();
  [[nodiscard]] bool HasHooks(const stacks::Symbol& symbol) const;

  stacks::CodeFile code_;
  abi::FileIdentity identity_;
  std::optional<std::vector<std::string>> hooked_names_;
  std::set<std::string> hooked_symbols_;
  std::vector<stacks::Symbol> all_symbols_;
  std::optional<CodeMap> map_;
  std::optional<stacks::SourceIndex> source_;
  std::optional<std::vector<PlainSymbol>> symbols_;
  std::optional<std::vector<ProbeExit>> landings_;
};

}  // namespace hookline::recorder
