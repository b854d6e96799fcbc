#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "hookline/testing/child.h"

namespace hookline::testing {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;
using Words = std::vector<std::string>;

inline constexpr const char* kWithCounting =
    "VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation:VK_LAYER_TEST_counting";
// For a program that the validation layer would object to.
inline constexpr const char* kOnlyCounting = "VK_INSTANCE_LAYERS=VK_LAYER_TEST_counting";

inline Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

// Every program runs on lavapipe under the validation layer, which writes to standard output.
class Vulkan : public ::testing::Test {
 protected:
  static std::string Program(const char* name) {
    return std::string(HOOKLINE_VULKAN_PROGRAMS "/") + name;
  }

  static Words Environment(const Words& variables) {
    return Words{"env",
                 std::string("VK_ICD_FILENAMES=") + HOOKLINE_LAVAPIPE,
                 "MESA_SHADER_CACHE_DISABLE=true",
                 "VK_LAYER_PATH=/usr/share/vulkan/explicit_layer.d:" + Program(""),
                 "VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation",
                 "VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"} +
           variables;
  }

  static Words Record(const Words& options, const Words& command, const Words& variables = {}) {
    return Environment(variables) + Words{HOOKLINE_EXECUTABLE, "record", "--sample-rate", "off"} +
           options + Words{"--"} + command;
  }

  // Its standard output, once it has succeeded.
  [[nodiscard]] std::string Run(const Words& command, int status = 0) const {
    const Outcome outcome = RunCommand(command, folder_.path());
    EXPECT_EQ(outcome.status, status) << outcome.out << outcome.err;
    return outcome.out;
  }

  [[nodiscard]] std::string Hookline(const Words& words, int status = 0) const {
    return Run(Words{HOOKLINE_EXECUTABLE} + words, status);
  }

  // As CSV without the heading, and with `;` after each row.
  [[nodiscard]] std::string Rows(const Words& words) const {
    std::string text = Hookline(words + Words{"--format", "csv"});
    text.erase(0, text.find('\n') + 1);
    std::erase(text, '\r');
    std::ranges::replace(text, '\n', ';');
    return text;
  }

  [[nodiscard]] std::string Sql(const std::string& sql, const char* file = "run.hlt") const {
    return Rows({"query", file, sql});
  }

  [[nodiscard]] std::string View(const Words& words) const {
    return Rows(Words{"profile", "run.hlt", "--by"} + words);
  }

  // Of the zones whose names have no space.
  [[nodiscard]] std::string Calls() const {
    return Sql(
        "SELECT substr(name, 5), calls || iif(partial, ' partial', '') FROM function_stats "
        "WHERE name GLOB 'GPU/*' AND name NOT GLOB '* *' ORDER BY 1");
  }

  // Those of one submission, each after as many dots as it is deep.
  [[nodiscard]] std::string ZonesOf(int submission) const {
    return Sql(R"(
      SELECT substr('........', 1, depth) || replace(substr(name, 5), '"', '*')
      FROM gpu_submission s CROSS JOIN zone z ON z.thread_id = queue_thread_id
      WHERE z.id >= (SELECT min(id) FROM zone WHERE thread_id = queue_thread_id AND depth = 0 AND
                     ts <= s.ts + s.dur / 2 AND s.ts + s.dur / 2 < ts + dur)
        AND z.ts < s.ts + s.dur - 20 AND s.id = )" +
               std::to_string(submission) + " ORDER BY z.id");
  }

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_.path(); }

 private:
  ScratchDir folder_;
};

}  // namespace hookline::testing
