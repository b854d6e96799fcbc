#include "check/run.h"

#include <xxhash.h>

#include <map>

#include "hookline/support/error.h"

namespace hookline::db {

std::string CapturedRun::Identity() const {
  const std::string source = connection().QueryTexts("SELECT source FROM capture").at(0);
  const std::string trace = source.substr(0, source.find(';'));
  return fmt::format("{:016x}", XXH3_64bits(trace.data(), trace.size()));
}

void RefuseRepeats(const Runs& runs) {
  std::map<std::string, std::string> names;
  for (const std::unique_ptr<Run>& run : runs) {
    if (const auto [first, is_new] = names.try_emplace(run->Identity(), run->name()); !is_new) {
      Fail("{} and {} hold the same run, which would hide the noise between runs; give each once",
           first->second, run->name());
    }
  }
}

std::string WhyUnlike(Run& model, const Runs& runs, const CheckRule& rule) {
  const FrameSource source = model.SourceFor(rule);
  for (const std::unique_ptr<Run>& run : runs) {
    if (run.get() == &model) continue;
    std::string why = WhyUnlike(model.name(), source, run->name(), run->SourceFor(rule));
    if (!why.empty()) return why;
  }
  return "";
}

}  // namespace hookline::db
