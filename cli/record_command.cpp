#include <memory>

#include "commands.h"
#include "hookline/recorder/preset.h"
#include "hookline/recorder/record.h"
#include "hookline/support/duration.h"
#include "hookline/support/error.h"
#include "hookline/support/numbers.h"
#include "hookline/support/safe_text.h"
#include "importing.h"
#include "text_table.h"

namespace hookline::cli {
namespace {

struct RecordRequest {
  recorder::Options options;
  std::string output = "run.hlt";
  std::optional<std::string> pid;
  std::vector<std::string> command;
  db::FrameRule frames;
};

recorder::FlightOptions& FlightOf(recorder::Options& options) {
  return options.flight ? *options.flight : options.flight.emplace();
}

void Summarize(const recorder::Totals& totals, const std::string& output) {
  Tell(fmt::format("recorded {} from {} of {}; wrote {} ({} kB)",
                   FormatCount(totals.zones, "zone", "zones"),
                   FormatCount(totals.threads, "thread", "threads"),
                   FormatCount(totals.processes, "process", "processes"), output,
                   FormatCount((totals.trace_bytes + 999) / 1000)));
  if (totals.muted_functions != 0) {
    Tell(fmt::format("muted {} to keep within the budget; --enable records one completely",
                     FormatCount(totals.muted_functions, "busy function", "busy functions")));
  }
  if (totals.dropped_events != 0) {
    Tell(fmt::format("lost {}; the loss table says where",
                     FormatCount(totals.dropped_events, "event", "events")));
  }
  if (totals.stalled_ns != 0) {
    Tell(fmt::format("threads waited {} for the recorder; --disable the busiest functions",
                     FormatDuration(totals.stalled_ns)));
  }
}

int Record(RecordRequest& request) {
  if (request.pid.has_value() != request.command.empty()) {
    Fail("record takes either -- COMMAND or --pid N");
  }
  if (request.output == "-" && !request.pid) {
    Fail("standard output belongs to the program, so -o - needs --pid");
  }
  if (request.output == "-" && request.options.flight)
    Fail("a flight recorder needs a file, not -o -");
  request.options.output = request.output;
  request.options.notify = Tell;
  if (request.frames.mode != format::FrameMode::kNone) {
    request.options.frame = {request.frames.mode, Selector(request.frames.selector)};
  }
  const recorder::Result result =
      request.pid ? recorder::RecordProcess(request.options, ParsePid(*request.pid))
                  : recorder::RecordCommand(request.options, request.command);
  if (result.totals.processes == 0) {
    Tell(
        fmt::format("nothing was recorded: {} ran no instrumented code within reach; compile and "
                    "link it with the flag that `hookline flags` prints, and keep it in this IPC "
                    "namespace",
                    request.command.front()));
    return result.exit_status != 0 ? result.exit_status : kErrorStatus;
  }
  Summarize(result.totals, request.output);
  return result.exit_status;
}

}  // namespace

Command RecordCommand() {
  const auto request = std::make_shared<RecordRequest>();
  recorder::Options& options = request->options;
  const auto rule = [&options](bool enable) {
    return [&options, enable](const std::string& text) {
      options.rules.push_back({enable, Selector(text)});
    };
  };
  return {
      .name = "record",
      .summary = "Record an instrumented program: -- COMMAND, or --pid N",
      .details =
          "SEL is a glob on the qualified name ('b2World::*'), file:GLOB, module:GLOB, group:NAME\n"
          "or re:REGEX. Later selectors win. Without --enable, every function starts on, and the\n"
          "busiest are muted to keep within the budget. `hookline ctl` switches functions live.\n"
          "Ctrl-C ends the recording and leaves a whole trace. The exit status is the program's.\n"
          "  hookline record --frame b2World::Step -- ./game --level 3",
      .options = WithFrameOptions(
          {{"-o,--output", "FILE", "The trace to write (run.hlt); with --pid, - is standard output",
            &request->output},
           {"--enable", "SEL", "Record these functions completely", rule(true)},
           {"--disable", "SEL", "Leave these functions off", rule(false)},
           {"--preset", "FILE", "Take selectors and groups from a TOML file",
            [&options](const std::string& path) { recorder::ReadPreset(path, options); }},
           {"--budget", "PERCENT", "The most that recording may slow a thread (5%)",
            [&options](const std::string& text) { options.budget = ParseShare(text, "--budget"); }},
           {"--duration", "TIME", "Stop after TIME, such as 10s; COMMAND then gets SIGTERM",
            [&options](const std::string& text) {
              options.duration_ns = ParseDurationNs(text, "--duration");
            }},
           {"--keep-last", "N|TIME", "Keep only the last N frames, or TIME, in memory",
            [&options](const std::string& text) {
              if (const std::optional<int32_t> frames = ParseCount(text)) {
                FlightOf(options).keep_frames = *frames;
              } else {
                FlightOf(options).keep_ns = ParseDurationNs(text, "--keep-last");
              }
            }},
           {"--save-over", "TIME", "Save what is kept whenever a frame takes longer",
            [&options](const std::string& text) {
              FlightOf(options).save_over_ns = ParseDurationNs(text, "--save-over");
            }},
           {"--pid", "N", "Attach to a running program, and leave it running", &request->pid},
           {"--monotonic-clock", "", "Use CLOCK_MONOTONIC, not the faster cycle counter",
            &options.use_monotonic_clock}},
          request->frames),
      .trailing_words = &request->command,
      .run = [request] { return Record(*request); }};
}

}  // namespace hookline::cli
