#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "hookline/db/check.h"

namespace hookline::db {

struct CheckFile {
  struct Rule : CheckRule {
    std::string place;  // Its file and line.
  };

  CheckRule common;  // The keys above the first rule.
  std::vector<Rule> rules;
  std::vector<std::filesystem::path> baselines;
};

// `amend` may change the common settings before the rules inherit them.
CheckFile ReadCheckFile(const std::filesystem::path& path,
                        const std::function<void(CheckRule&)>& amend);

// Takes what is timed from `chosen`, if that names frames or a function.
void Retarget(Subject& subject, const Subject& chosen);

}  // namespace hookline::db
