#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <tuple>
#include <vector>

#include "events/tick_clock.h"
#include "probes/plain_module.h"
#include "probes/probe_site.h"
#include "probes/uprobes.h"

namespace hookline::recorder {

// What to probe in one module.
struct SiteSet {
  std::vector<uint64_t> offsets;
  std::vector<uint64_t> cookies;
  std::vector<format::FunctionId> functions;  // Those that are on.
  bool holds_loader = false;
  uint32_t version = 0;  // Changes with them.
};

// Every site that has been in use, since its hits may still be on their way.
class SiteTable {
 public:
  explicit SiteTable(Uprobes& uprobes) : uprobes_(uprobes) {}

  // Follows `is_on`. Returns true if it must be called again, once some open zones have ended.
  bool Update(const std::deque<ProbedFunction>& functions, std::span<PlainModule* const> modules,
              bool hold_loader);

  // A function was not expected to be on in code that ran before this time.
  void NoteNewRule() { rules_changed_ns_ = NowNs(); }
  [[nodiscard]] int64_t rules_changed_ns() const { return rules_changed_ns_; }

  // Null if it has never had any.
  [[nodiscard]] const SiteSet* SitesOf(const PlainModule& module) const;
  // Null for the probes that measured the cost.
  [[nodiscard]] const ProbeSite* Find(uint64_t cookie) const;

 private:
  uint64_t CookieOf(const PlainModule& module, uint64_t address, const ProbeSite& site);

  Uprobes& uprobes_;
  int64_t rules_changed_ns_ = 0;
  std::deque<ProbeSite> sites_{1};
  std::map<std::tuple<const PlainModule*, uint64_t, const ProbedFunction*, const ProbedFunction*>,
           uint32_t>
      indices_;
  std::map<const PlainModule*, SiteSet> sets_;
};

}  // namespace hookline::recorder
