#include <fmt/ranges.h>

#include <array>
#include <cmath>

#include "analysis/functions.h"
#include "hookline/db/why.h"
#include "hookline/support/brief_name.h"
#include "hookline/support/duration.h"
#include "hookline/support/numbers.h"

namespace hookline::db {
namespace {

std::string CallsText(const Cause& cause) {
  return fmt::format("{} a frame, against {}", FormatMean(cause.calls.after),
                     cause.calls.before > 0 ? FormatMean(cause.calls.before) : "none");
}

std::string WaitText(const Cause& cause) {
  const auto unless_empty = [](const char* before, const std::string& text) {
    return text.empty() ? "" : before + text;
  };
  const std::string at_site = unless_empty(" in ", BriefName(cause.site));
  switch (cause.kind) {
    case Cause::Kind::kRunnable:
      return fmt::format("the thread could have run, but {} had the core",
                         cause.holder.empty() ? "another" : cause.holder);
    case Cause::Kind::kPageFaults:
      return fmt::format("page faults{}: {}", at_site, CallsText(cause));
    case Cause::Kind::kLockWait:
      return (cause.lock.empty() ? "waits for a mutex" + at_site
                                 : fmt::format("waits for the lock '{}'", cause.lock)) +
             unless_empty(", held by ", BriefName(cause.holder));
    default:
      return (cause.blocked_in == "sleep" ? "sleeps"
                                          : "blocked" + unless_empty(" on ", cause.blocked_in)) +
             at_site + unless_empty(", until woken by ", BriefName(cause.holder));
  }
}

}  // namespace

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
  if (!IsWork()) return WaitText(*this);
  std::string text;
  if (kind != Kind::kSlowerCalls) {
    text = fmt::format("{}: {}", KindName(), CallsText(*this));
  } else if (calls.before > 0 && calls.after > 0) {
    text = fmt::format("slower calls: {} of its own time in each, against {}",
                       time(dur.after / calls.after), time(dur.before / calls.before));
  } else {
    text = fmt::format("{} of its own time a frame, against {}", time(dur.after), time(dur.before));
  }
  if (!mostly_in.empty()) text += "; mostly in " + BriefName(mostly_in);
  if (paths > 1) text += fmt::format("; under {} callers", paths);
  if (!thread.empty()) text += "; on " + thread;
  if (!waiting_in.empty()) text += ", while the frame was in " + BriefName(waiting_in);
  return text;
}

std::string Cause::Describe() const {
  return fmt::format("{} {}{} ({})", BriefName(Function()), kind == Kind::kUsualCost ? "" : "+",
                     FormatDuration(std::llround(extra_dur)), Detail());
}

}  // namespace hookline::db
