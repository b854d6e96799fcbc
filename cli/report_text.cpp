#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "hookline/support/brief_name.h"
#include "hookline/support/duration.h"
#include "hookline/support/safe_text.h"
#include "report_output.h"
#include "terminal.h"
#include "text_table.h"

namespace hookline::cli {
namespace {

constexpr std::string_view kIndent = "  ";

void PrintHeading(std::string_view title, std::string_view remark = "") {
  Print(fmt::format("\n{}{}{}\n", Bold(title), remark.empty() ? "" : "  ", ForTerminal(remark)));
}

void PrintNote(std::string_view note) { Print(fmt::format("{}{}\n", kIndent, ForTerminal(note))); }

double Ratio(int64_t part, int64_t whole) {
  return static_cast<double>(part) / static_cast<double>(std::max<int64_t>(whole, 1));
}

// Any count above zero shows, since the rare frames are the ones that matter.
std::string Bar(int64_t count, int64_t largest) {
  constexpr int kWidth = 40;
  constexpr std::array kEighths = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const int eighths =
      std::max(static_cast<int>(Ratio(count, largest) * kWidth * 8), count > 0 ? 1 : 0);
  std::string bar;
  for (int i = 0; i < eighths / 8; ++i) bar += "█";
  return bar + kEighths[eighths % 8];
}

void PrintCapture(const std::string& file, const db::CaptureSummary& capture) {
  Print(fmt::format("{}  {}\n", Bold(ForTerminal(file)), ForTerminal(capture.command)));
  PrintNote(fmt::format("{}, {}, {}, {} from {} of {}", FormatDuration(capture.dur),
                        FormatCount(capture.processes, "process", "processes"),
                        FormatCount(capture.threads, "thread", "threads"),
                        FormatCount(capture.zones, "zone", "zones"),
                        FormatCount(capture.functions_called),
                        FormatCount(capture.functions_known, "function", "functions")));
  if (capture.is_excerpt) PrintNote("an excerpt: its figures need not hold for the whole run");
}

void PrintFrameTimes(const db::FrameSummary& frames) {
  TextTable percentiles({{"P50"}, {"P90"}, {"P99"}, {"P99.9"}, {"max"}}, kIndent);
  percentiles.Add({FormatDuration(frames.p50_dur), FormatDuration(frames.p90_dur),
                   FormatDuration(frames.p99_dur), FormatDuration(frames.p999_dur),
                   FormatDuration(frames.max_dur)});
  percentiles.Flush();

  PrintHeading("Histogram", "of frame times, on a logarithmic scale");
  const int64_t largest = std::ranges::max(frames.histogram, {}, &core::DurationBin::count).count;
  TextTable histogram({{"from"}, {"to"}, {"frames"}, {"", Align::kLeft}}, kIndent);
  for (const core::DurationBin& bin : frames.histogram) {
    histogram.Add({FormatDuration(bin.from_dur),
                   FormatDuration(std::min(bin.to_dur, frames.max_dur)), FormatCount(bin.count),
                   Bar(bin.count, largest)});
  }
  histogram.Flush();

  PrintHeading("Slowest frames");
  TextTable slowest({{"frame"}, {"time"}, {"× P50"}, {"starts at"}, {"thread", Align::kLeft}},
                    kIndent);
  for (const db::SlowFrame& frame : frames.slowest) {
    slowest.Add({std::to_string(frame.id), FormatDuration(frame.dur),
                 fmt::format("{:.1f}", Ratio(frame.dur, frames.p50_dur)),
                 FormatDuration(frame.since_start), frame.thread});
  }
  slowest.Flush();
}

void PrintFrames(const db::FrameSummary& frames) {
  if (frames.count == 0) {
    PrintHeading("No frames");
    PrintNote(frames.why_none);
  } else {
    PrintHeading(FormatCount(frames.count, "frame", "frames"),
                 frames.mode == "marked" ? "marked by the program as " + frames.selector
                 : frames.mode == "between"
                     ? fmt::format("from one call of {} to the next", frames.selector)
                     : "each a call of " + frames.selector);
  }
  if (frames.unfinished_count > 0) {
    PrintNote(
        fmt::format("not counted: {}, the longest at least {}",
                    FormatCount(frames.unfinished_count, "unfinished frame", "unfinished frames"),
                    FormatDuration(frames.longest_unfinished_dur)));
  }
  if (frames.settling_count > 0) {
    PrintNote(fmt::format("left out below: the first {}, while the overhead budget settled",
                          FormatCount(frames.settling_count, "frame", "frames")));
  }
  if (frames.mean_overhead_dur > 0) {
    PrintNote(fmt::format("recording adds about {} to a frame, {:.1f}% of P50",
                          FormatDuration(frames.mean_overhead_dur),
                          100 * Ratio(frames.mean_overhead_dur, frames.p50_dur)));
  }
  if (frames.count > 0) PrintFrameTimes(frames);
}

void PrintFunctions(const std::vector<db::FunctionSummary>& functions, int64_t recorded_dur,
                    const char* counted = "calls") {
  const auto share = [&](int64_t dur) {
    return fmt::format("{:.1f}%", 100 * Ratio(dur, recorded_dur));
  };
  const auto if_known = [](std::optional<int64_t> dur) { return dur ? FormatDuration(*dur) : "-"; };
  TextTable table(
      {{"self"}, {""}, {"total"}, {""}, {counted}, {"P50"}, {"P99"}, {"function", Align::kLeft}},
      kIndent);
  BriefNames brief;
  for (const db::FunctionSummary& function : functions) {
    table.Add({FormatDuration(function.self_dur), share(function.self_dur),
               FormatDuration(function.total_dur), share(function.total_dur),
               FormatCount(function.calls), if_known(function.p50_dur), if_known(function.p99_dur),
               brief(function.name) + (function.partial ? " (partial)" : "")});
  }
  table.Flush();
}

void PrintLosses(const std::vector<db::LossSummary>& losses) {
  PrintHeading("Losses", "the loss table says where");
  TextTable table({{"reason", Align::kLeft}, {"times"}, {"events"}, {"over"}, {"", Align::kLeft}},
                  kIndent);
  for (const db::LossSummary& loss : losses) {
    table.Add({loss.reason, FormatCount(loss.count), loss.events ? FormatCount(*loss.events) : "?",
               loss.dur > 0 ? FormatDuration(loss.dur) : "-", loss.meaning});
  }
  table.Flush();
}

void PrintProblems(const std::vector<db::ProblemSummary>& problems) {
  PrintHeading("Problems", "by the time at stake");
  TextTable table({{""}, {"", Align::kLeft}, {"", Align::kLeft}}, kIndent);
  for (const db::ProblemSummary& problem : problems) {
    table.Add({FormatDuration(problem.stake_dur), problem.kind, problem.summary});
    table.Add({"", "", "→ " + problem.advice});
  }
  table.Flush();
}

}  // namespace

void PrintReportText(const std::string& file, const db::Summary& summary) {
  PrintCapture(file, summary.capture);
  // First, since they qualify every figure below.
  if (!summary.losses.empty()) PrintLosses(summary.losses);
  PrintFrames(summary.frames);
  if (!summary.problems.empty()) PrintProblems(summary.problems);
  if (!summary.by_samples.empty()) {
    PrintHeading("Top functions by samples",
                 "`hookline profile --samples wall` has blocked time too");
    PrintFunctions(summary.by_samples, summary.recorded_dur, "samples");
  }
  if (summary.by_self_dur.empty()) return;
  PrintHeading("Top functions by self time");
  PrintFunctions(summary.by_self_dur, summary.recorded_dur);
  PrintHeading("Top functions by total time");
  PrintFunctions(summary.by_total_dur, summary.recorded_dur);
  if (std::ranges::any_of(summary.by_self_dur, &db::FunctionSummary::partial) ||
      std::ranges::any_of(summary.by_total_dur, &db::FunctionSummary::partial)) {
    Print(
        "\n(partial): some calls were inlined, or made while it was off or muted; callers have "
        "their "
        "time.\n");
  }
}

}  // namespace hookline::cli
