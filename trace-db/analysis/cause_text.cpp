#include <fmt/ranges.h>

#include <array>
#include <cmath>

#include "analysis/functions.h"
#include "hookline/db/why.h"
#include "hookline/support/duration.h"
#include "hookline/support/numbers.h"

namespace hookline::db {

std::string Cause::KindName() const {
  constexpr std::array kNames = {"slower calls", "more calls", "new calls",  "overhead",
                                 "stall",        "lock wait",  "usual cost", "blocked",
                                 "runnable",     "page faults"};
  return kNames.at(static_cast<size_t>(kind));
}

std::string Cause::Function() const {
  if (IsRecording()) return "(recording)";
  if (kind == Kind::kRunnable) return "(waiting for a core)";
  return path.empty() ? kOutsideZones : path.back();
}

std::string Cause::PathText() const { return fmt::format("{}", fmt::join(path, " > ")); }

std::string Cause::Detail() const {
  const auto time = [](double ns) { return FormatDuration(std::llround(ns)); };
  if (kind == Kind::kOverhead) return "the cost of recording functions that were on only at times";
  if (kind == Kind::kStall) return "the thread waited for the recorder";
  if (kind == Kind::kUsualCost) return "its own time; most frames are over the limit";
  std::string text;
  if (kind == Kind::kRunnable) {
    return fmt::format("the thread could have run, but {} had the core",
                       holder.empty() ? "another" : holder);
  }
  const std::string at_site = site.empty() ? "" : " in " + site;
  if (kind == Kind::kPageFaults) {
    return fmt::format("page faults{}: {} a frame, against {}", at_site, FormatMean(calls.after),
                       calls.before > 0 ? FormatMean(calls.before) : "none");
  }
  if (kind == Kind::kLockWait) {
    text =
        lock.empty() ? "waits for a mutex" + at_site : fmt::format("waits for the lock '{}'", lock);
    if (!holder.empty()) text += ", held by " + holder;
    return text;
  }
  if (kind == Kind::kBlocked) {
    text = blocked_in == "sleep" ? "sleeps"
           : blocked_in.empty()  ? "blocked"
                                 : "blocked on " + blocked_in;
    return text + at_site + (holder.empty() ? "" : ", until woken by " + holder);
  }
  if (kind != Kind::kSlowerCalls) {
    text = fmt::format("{}: {} a frame, against {}", KindName(), FormatMean(calls.after),
                       calls.before > 0 ? FormatMean(calls.before) : "none");
  } else if (calls.before > 0 && calls.after > 0) {
    text = fmt::format("slower calls: {} of its own time in each, against {}",
                       time(dur.after / calls.after), time(dur.before / calls.before));
  } else {
    text = fmt::format("{} of its own time a frame, against {}", time(dur.after), time(dur.before));
  }
  if (!mostly_in.empty()) text += "; mostly in " + mostly_in;
  if (paths > 1) text += fmt::format("; under {} callers", paths);
  if (!thread.empty()) text += "; on " + thread;
  if (!waiting_in.empty()) text += ", while the frame was in " + waiting_in;
  return text;
}

std::string Cause::Describe() const {
  return fmt::format("{} {}{} ({})", Function(), kind == Kind::kUsualCost ? "" : "+",
                     FormatDuration(std::llround(extra_dur)), Detail());
}

}  // namespace hookline::db
