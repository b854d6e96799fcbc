#pragma once

// How a subcommand describes itself. Only main.cpp includes CLI11, whose header is slow to compile.

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace hookline::cli {

inline constexpr int kErrorStatus = 2;

// A switch, a value with a default, a value that may be absent, a list, a list of all the words
// after each use, or a function that is called for each use in the order of the command line, even
// across options.
using OptionTarget =
    std::variant<bool*, std::string*, std::optional<std::string>*, std::vector<std::string>*,
                 std::vector<std::vector<std::string>>*, std::function<void(std::string)>>;

struct Option {
  std::string names;       // "-o,--output", or "FILE" for a positional.
  std::string value_name;  // As the help shows it; empty for a switch or a positional.
  std::string help;
  OptionTarget target;
  bool optional = false;  // For a positional.
};

// `run` owns what the pointers refer to, by capturing a `shared_ptr`.
struct Command {
  std::string name;
  std::string summary;
  std::string details;  // Ends the command's help.
  std::vector<Option> options;
  // If set, receives every word after `--`, untouched.
  std::vector<std::string>* trailing_words = nullptr;
  // Returns the exit status. An exception becomes one message and `kErrorStatus`.
  std::function<int()> run;
};

}  // namespace hookline::cli
