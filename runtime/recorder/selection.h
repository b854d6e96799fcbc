#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hookline/recorder/record.h"

namespace hookline::recorder {

// Which functions the user wants on.
class Selection {
 public:
  explicit Selection(const Options& options);

  [[nodiscard]] bool Wants(const format::Function& function) const;
  [[nodiscard]] bool IsFrame(const format::Function& function) const;

  // A message for each selector that matches none of `functions`.
  [[nodiscard]] std::vector<std::string> Misses(
      const std::vector<format::Function>& functions) const;

 private:
  std::vector<Rule> rules_;
  std::optional<FrameFunction> frame_;
  bool on_by_default_;
};

}  // namespace hookline::recorder
