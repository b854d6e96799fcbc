#include "system/account.h"

#include <fmt/format.h>
#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include <cstdlib>

#include "hookline/support/numbers.h"

namespace hookline::recorder {
namespace {

std::optional<int32_t> NumberIn(const char* variable) {
  const char* text = std::getenv(variable);
  return ParseCount(text != nullptr ? text : "");
}

}  // namespace

std::optional<Account> Account::OfSudoUser() {
  const std::optional<int32_t> user = NumberIn("SUDO_UID");
  if (geteuid() != 0 || !user) return std::nullopt;
  Account account = {.user = static_cast<uid_t>(*user),
                     .group = static_cast<gid_t>(NumberIn("SUDO_GID").value_or(*user))};
  const passwd* entry = getpwuid(account.user);
  if (entry == nullptr) return account;
  int count = 0;
  getgrouplist(entry->pw_name, account.group, nullptr, &count);
  account.groups.resize(count);
  getgrouplist(entry->pw_name, account.group, account.groups.data(), &count);
  account.environment = {fmt::format("HOME={}", entry->pw_dir),
                         fmt::format("USER={}", entry->pw_name),
                         fmt::format("LOGNAME={}", entry->pw_name)};
  return account;
}

bool Account::Become() const {
  return setgroups(groups.size(), groups.data()) == 0 && setgid(group) == 0 && setuid(user) == 0;
}

}  // namespace hookline::recorder
