#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "chrome/json_input.h"

namespace hookline::db::chrome {

// Tools write a number as a string at will, so all members are text. A missing one is empty.
struct Event {
  std::string phase;
  std::string name;
  std::string category;
  std::string pid;
  std::string tid;
  std::string ts;
  std::string dur;
  std::string id;
  std::string scope;
  std::vector<std::pair<std::string, std::string>> args;  // Without lists and objects.

  [[nodiscard]] std::string Arg(std::string_view key) const;
};

// Visits the events of a list, or of an object's `traceEvents`. False if the file is cut short; a
// bare list may lack its `]`, as the format allows. Throws `Error` for any other flaw in the JSON.
[[nodiscard]] bool ReadEvents(JsonInput& input, const std::function<void(const Event&)>& visit);

}  // namespace hookline::db::chrome
