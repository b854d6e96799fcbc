#pragma once

#include <map>
#include <string>
#include <vector>

#include "sqlite.h"

namespace hookline::db {

// Follows what is bound in a command buffer, and writes `gpu_binding`.
class BoundState {
 public:
  explicit BoundState(const Connection& connection);

  // For a command that sets state. True if it changes nothing.
  bool Set(int64_t command_id, const std::string& name, const std::string& parameters);
  // Nothing carries over into or out of a command buffer, even a secondary one.
  void Clear(int64_t last_command_id);

 private:
  struct Binding {
    int64_t command_id;
    std::string call;  // Empty if it may have been disturbed since.
  };

  std::vector<std::string> StemsOf(const std::string& noun, int64_t command_id);
  std::vector<std::string> SlotsOf(int64_t command_id, const std::string& name,
                                   const std::string& parameters);
  void Disturb(std::string_view prefix);
  void Unbind(std::string_view prefix, int64_t last_command_id);

  Statement read_;
  Statement insert_;
  std::map<std::string, Binding> slots_;
  std::map<std::string, std::string> layouts_;  // The last for descriptor sets, by bind point.
};

}  // namespace hookline::db
