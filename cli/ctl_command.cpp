#include <memory>
#include <span>

#include "commands.h"
#include "hookline/recorder/control.h"
#include "hookline/recorder/gpu.h"
#include "hookline/recorder/preset.h"
#include "hookline/support/brief_name.h"
#include "hookline/support/error.h"
#include "hookline/support/file.h"
#include "hookline/support/numbers.h"
#include "hookline/support/safe_text.h"
#include "hookline/support/text.h"
#include "recording.h"
#include "row_output.h"
#include "terminal.h"

namespace hookline::cli {
namespace {

struct CtlRequest {
  std::vector<std::string> words;
  Format format = Format::kTable;
};

void PrintPrograms(Format format) {
  std::vector<Row> rows;
  for (const recorder::RunningProgram& program : recorder::ListPrograms()) {
    rows.push_back(
        {int64_t{program.pid}, program.name, ValueOrNull(program.recorder), program.cmdline});
  }
  PrintRows(format, {"pid", "name", "recorder", "cmdline"}, rows);
}

void PrintFunctions(pid_t pid, const Selector& selector, Format format) {
  std::vector<Row> rows;
  for (const auto& [function, state] : recorder::ListFunctions(pid, selector)) {
    rows.push_back({recorder::NameOf(state),
                    format == Format::kTable ? BriefName(function.name) : function.name,
                    function.groups, function.file, int64_t{function.line}, function.module});
  }
  PrintRows(format, {"state", "name", "groups", "file", "line", "module"}, rows);
}

int Switch(pid_t pid, bool enable, std::span<const std::string> selectors) {
  std::vector<recorder::Rule> rules;
  for (const std::string& text : selectors) rules.push_back({enable, Selector(text)});
  int status = 0;
  for (const recorder::Rule& rule : rules) {
    const recorder::Switched switched = recorder::SwitchFunctions(pid, rule);
    if (switched.functions == 0) {
      Tell(switched.miss + (switched.miss.ends_with('?') ? "" : ".") +
           " The rule stays, for libraries loaded later.");
      status = kErrorStatus;
    } else {
      Tell(fmt::format(
          "{} {}", enable ? "enabled" : "disabled",
          FormatCount(static_cast<int64_t>(switched.functions), "function", "functions")));
    }
  }
  return status;
}

int Control(const CtlRequest& request) {
  if (request.words.empty()) {
    PrintPrograms(request.format);
    return 0;
  }
  const pid_t pid = ParsePid(request.words[0]);
  const std::string verb = request.words.size() > 1 ? Lowercase(request.words[1]) : "list";
  const auto arguments =
      std::span(request.words).subspan(std::min<size_t>(2, request.words.size()));
  if ((verb == "enable" || verb == "disable") && !arguments.empty()) {
    return Switch(pid, verb == "enable", arguments);
  }
  if (verb == "list" && arguments.size() <= 1) {
    PrintFunctions(pid, Selector(arguments.empty() ? "*" : arguments[0]), request.format);
  } else if (verb == "save" && arguments.size() == 1) {
    const auto [text, names] = recorder::PresetOf(recorder::ListFunctions(pid, Selector("*")));
    File::Create(arguments[0]).Write(text);
    Tell(fmt::format("wrote {} to {}", FormatCount(static_cast<int64_t>(names), "name", "names"),
                     arguments[0]));
  } else if (verb == "sampling" && arguments.size() == 1) {
    recorder::SetSampling(pid, ParseOnOff(arguments[0], "sampling"));
  } else if (verb == "gpu-frame" && arguments.empty()) {
    recorder::RequestGpuFrame(pid);
    Tell("one of the next four frames will be captured in depth");
  } else if (verb == "snapshot" && arguments.empty()) {
    Print(recorder::SaveSnapshot(pid) + "\n");
  } else {
    Fail(
        "after the PID comes list [SEL], enable SEL..., disable SEL..., save FILE, sampling "
        "on|off, "
        "gpu-frame or snapshot");
  }
  return 0;
}

}  // namespace

Command CtlCommand() {
  const auto request = std::make_shared<CtlRequest>();
  return {.name = "ctl",
          .summary = "List running programs, and switch their functions on and off",
          .details = R"(  hookline ctl                      the programs that can be attached to
  hookline ctl PID list [SEL]       functions, and whether each is on
  hookline ctl PID enable SEL...    record these completely, from now on
  hookline ctl PID disable SEL...   stop recording these
  hookline ctl PID save FILE        write what is on as a preset
  hookline ctl PID sampling on|off  resume or pause sampling
  hookline ctl PID gpu-frame        capture a frame's Vulkan calls, under record --gpu
  hookline ctl PID snapshot         save what the flight recorder holds
PID is the program's or its recorder's. All but list need a running `hookline record`.)",
          .options = {{"WORDS", "", "PID, what to do, and its arguments", &request->words,
                       /*optional=*/true},
                      FormatOption(request->format)},
          .run = [request] { return Control(*request); }};
}

}  // namespace hookline::cli
