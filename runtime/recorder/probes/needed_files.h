#pragma once

#include <optional>
#include <string>
#include <vector>

#include "system/account.h"

namespace hookline::recorder {

// What a program will be started with.
struct Launch {
  std::string path;
  std::vector<std::string> command;
  std::vector<std::string> environment;
  std::optional<Account> account;
};

// The libraries that the program starts with, by the word of its own dynamic loader.
std::vector<std::string> ListNeededFiles(const Launch& launch);

}  // namespace hookline::recorder
