#include <fcntl.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "commands.h"
#include "hookline/selector/near_names.h"
#include "hookline/support/error.h"
#include "terminal.h"

namespace hookline::cli {
namespace {

void Declare(CLI::App& app, const Option& option) {
  const bool positional = !option.names.starts_with('-');
  const auto add = [&]<typename Target>(const Target& target) {
    if constexpr (std::is_same_v<Target, bool*>) {
      return app.add_flag(option.names, *target, option.help);
    } else if constexpr (std::is_same_v<Target, std::vector<std::string>*>) {
      return app.add_option(option.names, *target, option.help)->allow_extra_args(positional);
    } else if constexpr (std::is_same_v<Target, std::vector<std::vector<std::string>>*>) {
      const auto add_use = [target](const std::vector<std::string>& words) {
        target->push_back(words);
      };
      return app.add_option_function<std::vector<std::string>>(option.names, add_use, option.help)
          ->trigger_on_parse();
    } else if constexpr (std::is_pointer_v<Target>) {
      return app.add_option_function<std::string>(
          option.names, [target](const std::string& value) { *target = value; }, option.help);
    } else {
      return app.add_option_function<std::string>(option.names, target, option.help)
          ->trigger_on_parse();
    }
  };
  std::visit(add, option.target)
      ->type_name(option.value_name)
      ->required(positional && !option.optional);
}

const Command& FindCommand(const std::vector<Command>& commands, const std::string& name) {
  std::vector<std::string_view> names;
  for (const Command& command : commands) {
    if (command.name == name) return command;
    names.push_back(command.name);
  }
  const std::string advice = SuggestNearNames(name, names);
  Fail("unknown command '{}'{}", name, advice.empty() ? "; see hookline --help" : advice);
}

std::string WhyUnexpected(const Command* command, const std::string& word) {
  if (command == nullptr) return fmt::format("unknown option {}; see hookline --help", word);
  const std::string help = fmt::format("; see hookline {} --help", command->name);
  if (!word.starts_with('-'))
    return fmt::format("{} did not expect '{}'{}", command->name, word, help);
  std::vector<std::string_view> names;
  names.reserve(command->options.size());
  for (const Option& option : command->options)
    names.push_back(std::string_view(option.names).substr(option.names.find(',') + 1));
  const std::string advice = SuggestNearNames(word, names);
  return fmt::format("{} has no option {}{}", command->name, word, advice.empty() ? help : advice);
}

int Run(std::vector<std::string> words) {
  const std::vector<Command> commands = AllCommands();
  CLI::App app("Hookline: why was that frame slow? A frame profiler for C and C++.", "hookline");
  app.set_version_flag("--version", "hookline " HOOKLINE_VERSION);
  app.footer("hookline COMMAND --help describes a command.");
  app.require_subcommand(0, 1);
  for (const Command& command : commands) {
    CLI::App& subcommand = *app.add_subcommand(command.name, command.summary);
    subcommand.footer(command.details);
    for (const Option& option : command.options) Declare(subcommand, option);
  }

  const Command* chosen = nullptr;
  if (!words.empty() && !words[0].starts_with('-')) chosen = &FindCommand(commands, words[0]);
  if (const auto dashes = std::ranges::find(words, "--");
      chosen != nullptr && chosen->trailing_words != nullptr && dashes != words.end()) {
    chosen->trailing_words->assign(dashes + 1, words.end());
    words.erase(dashes, words.end());
  }
  try {
    std::ranges::reverse(words);  // CLI11 takes them from the back.
    app.parse(words);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ExtrasError&) {  // Its own message has the words backwards.
    Fail("{}", WhyUnexpected(chosen, app.remaining(/*recurse=*/true).at(0)));
  } catch (const CLI::ParseError& error) {
    Fail("{}; see hookline {}--help", error.what(), chosen != nullptr ? chosen->name + " " : "");
  }
  if (chosen != nullptr) return chosen->run();
  std::fputs(app.help().c_str(), stderr);
  return kErrorStatus;
}

}  // namespace
}  // namespace hookline::cli

int main(int argc, char** argv) {
  // A closed standard stream must not become the next file opened, or messages would land in it.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY | O_CLOEXEC);
  }
  try {
    const int status = hookline::cli::Run({argv + 1, argv + argc});
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      hookline::FailWithErrno("cannot write the output");
    }
    return status;
  } catch (const std::exception& error) {
    std::fflush(stdout);
    hookline::cli::Tell(error.what());
    return hookline::cli::kErrorStatus;
  }
}
