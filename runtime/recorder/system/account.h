#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

namespace hookline::recorder {

// A user to run the program as.
struct Account {
  // Who ran this process through sudo, if it is root's and anyone did.
  static std::optional<Account> OfSudoUser();

  // Safe between `fork` and `exec`. False with the cause in `errno`.
  [[nodiscard]] bool Become() const;

  uid_t user = 0;
  gid_t group = 0;
  std::vector<gid_t> groups;
  std::vector<std::string> environment;  // What sudo has set to root's.
};

}  // namespace hookline::recorder
