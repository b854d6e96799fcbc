#include "export/perfetto_events.h"

#include <algorithm>
#include <array>
#include <set>

#include "hookline/support/safe_text.h"

namespace hookline::db::exports {
namespace {

// Viewers know a process or thread by its number alone. One that has none, or shares it as fibers
// and successive threads do, gets one above all that Linux gives out.
class Numbers {
 public:
  int64_t Claim(int64_t space, std::optional<int64_t> wanted) {
    while (!wanted || !taken_.emplace(space, *wanted).second) wanted = ++spare_;
    return *wanted;
  }

 private:
  std::set<std::pair<int64_t, int64_t>> taken_;
  int64_t spare_ = 5'000'000;
};

}  // namespace

EventList::EventList(const Connection& connection, const std::vector<uint32_t>& thread_ids,
                     Output& out)
    : out_(out) {
  out.Write(R"({"displayTimeUnit":"ns","traceEvents":[)");
  const auto name = [&](std::string_view what, std::string_view place, std::string_view text) {
    Separate();
    out.Write(R"({"ph":"M",)", place, R"(,"name":")", what, R"(","args":{"name":)", ForJson(text),
              "}}");
  };
  Numbers pids;
  Numbers tids;
  std::unordered_map<int64_t, int64_t> pid_of_process;
  for (Statement row(connection, R"(
         SELECT t.id, tid, t.name, process_id, pid, p.name
         FROM thread t LEFT JOIN process p ON p.id = process_id ORDER BY is_fiber, t.id)");
       row.Step();) {
    const auto [process, is_new] = pid_of_process.try_emplace(row.Int(3));
    if (is_new) process->second = pids.Claim(0, row.OptionalInt(4));
    const int64_t pid = process->second;
    const std::string& place = places_[row.Int(0)] =
        fmt::format(R"("pid":{},"tid":{})", pid, tids.Claim(pid, row.OptionalInt(1)));
    if (is_new) name("process_name", fmt::format(R"("pid":{})", pid), row.Bytes(5));
    if (std::ranges::binary_search(thread_ids, row.Int(0)))
      name("thread_name", place, row.Bytes(2));
  }
}

void EventList::Begin(std::string_view phase, std::optional<int64_t> thread_id, int64_t ts_ns) {
  const auto place = thread_id ? places_.find(*thread_id) : places_.end();
  // Microseconds, spelt from integers so that no digit is rounded.
  const int64_t ns = std::max<int64_t>(ts_ns, 0);
  const auto digit = [ns](int64_t unit) { return static_cast<char>('0' + (ns / unit % 10)); };
  const std::array fraction = {'.', digit(100), digit(10), digit(1)};
  Separate();
  out_.Write(R"({"ph":")", phase, R"(",)",
             place != places_.end() ? std::string_view(place->second) : R"("pid":0,"tid":0)",
             R"(,"ts":)", ns / 1000, std::string_view(fraction.data(), fraction.size()));
}

}  // namespace hookline::db::exports
