#pragma once

// A question to a running recorder. It travels, and its answer returns, in a segment that the asker
// makes and posts in the lobby.

#include <cstdint>
#include <functional>
#include <string>
#include <tuple>
#include <vector>

#include "hookline/recorder/control.h"
#include "system/segment.h"

namespace hookline::recorder {

enum class Verb : uint8_t {
  kList,
  kEnable,
  kDisable,
  kPauseSampling,
  kResumeSampling,
  kGpuFrame,
  kSnapshot
};

struct Request {
  Verb verb = Verb::kList;
  std::string selector;
  static auto Fields(auto& r) { return std::tie(r.verb, r.selector); }
};

struct Reply {
  std::string error;
  std::string text;
  uint64_t count = 0;
  std::vector<ListedFunction> functions;
  static auto Fields(auto& r) { return std::tie(r.error, r.text, r.count, r.functions); }
};

// Throws the reply's error, or one if the recorder does not answer.
Reply Ask(const Segment& lobby, const Request& request);

// False if the segment holds no request. What `answer` throws goes to the asker.
bool Answer(int32_t segment, const std::function<Reply(const Request&)>& answer);

}  // namespace hookline::recorder
