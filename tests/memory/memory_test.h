#pragma once

#include <fmt/format.h>

#include "program_test.h"

namespace hookline::testing {

// Its programs are built without the flag.
class MemoryTest : public ProgramTest {
 protected:
  void Gcc(const std::string& name, std::string_view source, const Words& options) const {
    dir_.Write(name, source);
    Check(Words{"gcc", "-O2", "-fomit-frame-pointer", kIncludeOption, name} + options);
  }

  // The outer part of a query, in which `path(stack_id, names)` has each stack's functions from
  // `main` on, or from the outermost if it has none. Those of libc are left out.
  static std::string WithPaths(std::string_view select) {
    return fmt::format(R"(
      WITH RECURSIVE path(stack_id, names) AS (
        SELECT NULL, '' UNION ALL
        SELECT stack.id, CASE WHEN name = 'main' THEN name WHEN module GLOB '*libc.so*' THEN names
                              ELSE names || '>' || name END
        FROM path JOIN stack ON parent_id IS path.stack_id
          JOIN location ON location.id = location_id
          JOIN stack_function ON stack_function.id = function_id) {})",
                       select);
  }
};

}  // namespace hookline::testing
