#include <memory>

#include "commands.h"
#include "gpu_options.h"
#include "hookline/recorder/record.h"
#include "hookline/support/duration.h"
#include "hookline/support/error.h"
#include "hookline/support/numbers.h"
#include "hookline/support/safe_text.h"
#include "hookline/toolchain/installed.h"
#include "importing.h"
#include "recording.h"
#include "status_stream.h"
#include "terminal.h"

namespace hookline::cli {
namespace {

struct RecordRequest {
  recorder::Options options;
  std::string output = "run.hlt";
  std::optional<std::string> pid;
  bool heap = false;
  std::vector<std::string> command;
  db::FrameRule frames;
  GpuRequest gpu;
};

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
  if (request.heap) request.options.heap_library = toolchain::HeapLibrary();
  request.options.on_begun = TellBegun;
  CompleteOptions(request.options, request.frames);
  ApplyGpuRequest(request.gpu, request.pid.has_value(), request.options);
  const recorder::Result result =
      request.pid ? recorder::RecordProcess(request.options, ParsePid(*request.pid))
                  : recorder::RecordCommand(request.options, request.command);
  const bool wrote_trace = result.totals.trace_bytes != 0;
  if (result.totals.processes == 0 && request.gpu.is_on) {
    Tell(
        fmt::format("{} made no Vulkan instance, or its loader did not take the layer; "
                    "VK_LOADER_DEBUG=layer shows why",
                    request.command.front()));
  } else if (result.totals.processes == 0) {
    Tell(fmt::format(
        "{}: {} ran no instrumented code within reach; compile and link it with the flag that "
        "`hookline flags` prints, and keep it in this IPC namespace; or name functions with "
        "--enable, to probe them",
        wrote_trace ? "there are no zones" : "nothing was recorded",
        request.pid ? "process " + *request.pid : request.command.front()));
  }
  if (!wrote_trace) return result.exit_status != 0 ? result.exit_status : kErrorStatus;
  TellExitStatus(result.exit_status);
  TellTotals(result.totals, request.output);
  return result.exit_status;
}

}  // namespace

Command RecordCommand() {
  const auto request = std::make_shared<RecordRequest>();
  recorder::Options& options = request->options;
  std::vector<Option> own = {
      {"-o,--output", "FILE", "The trace to write (run.hlt); with --pid, - is standard output",
       &request->output},
      {"--duration", "TIME", "Stop after TIME, such as 10s; COMMAND then gets SIGTERM",
       [&options](const std::string& text) {
         options.duration_ns = ParseDurationNs(text, "--duration");
       }},
      {"--save-over", "TIME", "Save what is kept whenever a frame takes longer",
       [&options](const std::string& text) {
         FlightOf(options).save_over_ns = ParseDurationNs(text, "--save-over");
       }},
      {"--pid", "N", "Attach to a running program, and leave it running", &request->pid},
      {"--heap", "", "Record every malloc and new of COMMAND, with its call stack", &request->heap},
      {"--as-root", "", "Under sudo, run COMMAND as root, and not as you", &options.runs_as_root},
      {"--status-fd", "N", "Write messages to this descriptor, as JSON lines", OpenStatusStream},
      {"--monotonic-clock", "", "Use CLOCK_MONOTONIC, not the faster cycle counter",
       &options.use_monotonic_clock}};
  AddGpuOptions(own, request->gpu);
  return {
      .name = "record",
      .summary = "Record a program: -- COMMAND, or --pid N",
      .details =
          "SEL is a glob on the qualified name ('b2World::*'), file:GLOB, module:GLOB, group:NAME\n"
          "or re:REGEX. Later selectors win. Without --enable, every function starts on, and the\n"
          "busiest are muted to keep within the budget. `hookline ctl` switches functions live.\n"
          "Ctrl-C ends the recording and leaves a whole trace. The exit status is the program's.\n"
          "  hookline record --frame b2World::Step -- ./game --level 3",
      .options = WithFrameOptions(WithRecorderOptions(std::move(own), options), request->frames),
      .trailing_words = &request->command,
      .run = [request] { return Record(*request); }};
}

}  // namespace hookline::cli
