#include "regex_cost.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "hookline/support/error.h"

namespace hookline {
namespace {

constexpr uint64_t kMostLength = 4096;
constexpr uint64_t kMostOperators = 1024;
constexpr uint64_t kMostAnchors = 4;

// Of a part of a pattern. `regcomp` copies what is repeated, and for each anchor it copies all that
// can follow without a character in between.
struct Cost {
  uint64_t length = 0;     // With repetitions written out.
  uint64_t operators = 0;  // With copies. Memory grows with their square.
  uint64_t anchors = 0;
  uint64_t anchors_in_a_row = 0;  // The most that one match passes.
  bool may_be_empty = true;

  [[nodiscard]] Cost Then(const Cost& next) const {
    return {.length = length + next.length,
            .operators = operators + ((1 + anchors) * next.operators),
            .anchors = anchors + next.anchors,
            .anchors_in_a_row = anchors_in_a_row + next.anchors_in_a_row,
            .may_be_empty = may_be_empty && next.may_be_empty};
  }
  [[nodiscard]] Cost Or(const Cost& other) const {
    // With two ways to match nothing, what follows is copied for each.
    const uint64_t choice = may_be_empty && other.may_be_empty ? 16 : 1;
    return {.length = length + 1 + other.length,
            .operators = operators + choice + other.operators,
            .anchors = anchors + other.anchors,
            .anchors_in_a_row = std::max(anchors_in_a_row, other.anchors_in_a_row),
            .may_be_empty = may_be_empty || other.may_be_empty};
  }
};

constexpr Cost kCharacter = {.length = 1, .may_be_empty = false};
constexpr Cost kAnchor = {.length = 1, .anchors = 1, .anchors_in_a_row = 1};
constexpr Cost kParentheses = {.length = 2, .operators = 2};

class Estimator {
 public:
  explicit Estimator(std::string_view pattern) : pattern_(pattern), rest_(pattern) {}

  // To the end of the pattern or of the group.
  Cost Alternatives(int depth) {
    if (constexpr int kMostDepth = 64; depth > kMostDepth) Refuse("nest fewer groups");
    Cost cost = Sequence(depth);
    while (Take('|')) cost = Checked(cost.Or(Sequence(depth)));
    return cost;
  }

 private:
  [[noreturn]] void Refuse(std::string_view advice) const {
    Fail("the regular expression '{}' is too complex; {}", pattern_, advice);
  }

  [[nodiscard]] Cost Checked(const Cost& cost) const {
    if (cost.length > kMostLength || cost.operators > kMostOperators) {
      Refuse("use fewer repetitions, or several selectors");
    }
    if (cost.anchors_in_a_row > kMostAnchors) Refuse("use fewer anchors");
    return cost;
  }

  bool Take(char wanted) {
    if (!rest_.starts_with(wanted)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  char Next() {
    const char next = rest_.empty() ? '\0' : rest_.front();
    Take(next);
    return next;
  }

  // Takes `end` too.
  std::string_view TakeUntil(std::string_view end) {
    const std::string_view text = rest_.substr(0, rest_.find(end));
    rest_.remove_prefix(std::min(rest_.size(), text.size() + end.size()));
    return text;
  }

  Cost Sequence(int depth) {
    Cost cost;
    while (!rest_.empty() && rest_.front() != '|' && (rest_.front() != ')' || depth == 0)) {
      cost = Checked(cost.Then(WithRepetitions(Atom(depth))));
    }
    return cost;
  }

  Cost Atom(int depth) {
    const char first = Next();
    if (first == '(') {
      const Cost inner = Alternatives(depth + 1);
      Take(')');
      return kParentheses.Then(inner);
    }
    if (first == '\\') return Escaped(Next());
    if (first == '[') SkipBrackets();
    return first == '^' || first == '$' ? kAnchor : kCharacter;
  }

  [[nodiscard]] Cost Escaped(char letter) const {
    if (letter >= '1' && letter <= '9') Refuse("use no back-reference");
    if (letter == 'b' || letter == 'B') return kAnchor.Or(kAnchor);
    return std::string_view("<>`'").find(letter) != std::string_view::npos ? kAnchor : kCharacter;
  }

  void SkipBrackets() {
    Take('^');
    Take(']');
    while (!rest_.empty() && !Take(']')) {
      if (Next() != '[') continue;
      for (const std::string_view end : {":]", ".]", "=]"}) {
        if (!Take(end.front())) continue;
        TakeUntil(end);
        break;
      }
    }
  }

  Cost WithRepetitions(Cost cost) {
    while (true) {
      if (Take('?')) {
        cost = Repeated(cost, 0, 1);
      } else if (Take('*')) {
        cost = Repeated(cost, 0, std::nullopt);
      } else if (Take('+')) {
        cost = Repeated(cost, 1, std::nullopt);
      } else if (Take('{')) {
        cost = Counted(cost, TakeUntil("}"));
      } else {
        return cost;
      }
    }
  }

  // glibc also reads `\,` and `\0` there.
  [[nodiscard]] uint64_t Count(std::string_view digits) const {
    if (digits.find_first_not_of("0123456789") != std::string_view::npos) {
      Fail("bad regular expression '{}': braces hold only digits and one comma", pattern_);
    }
    uint64_t count = 0;
    for (const char digit : digits) count = std::min((10 * count) + (digit - '0'), kMostLength + 1);
    return count;
  }

  [[nodiscard]] Cost Counted(const Cost& once, std::string_view counts) const {
    const size_t comma = counts.find(',');
    const uint64_t least = Count(counts.substr(0, comma));
    if (comma == std::string_view::npos) return Repeated(once, least, least);
    if (comma + 1 == counts.size()) return Repeated(once, least, std::nullopt);
    return Repeated(once, least, Count(counts.substr(comma + 1)));
  }

  [[nodiscard]] Cost Repeated(const Cost& once, uint64_t least,
                              std::optional<uint64_t> most) const {
    if (!most || *most > 1) {
      if (once.anchors != 0) Refuse("repeat no anchor");
      if (once.may_be_empty) Refuse("repeat nothing that can match nothing");
    }
    const uint64_t copies = std::max<uint64_t>(most.value_or(least + 1), 1);
    const uint64_t choices = most ? copies - std::min(copies, least) : 1;
    Cost all = once;
    all.length = (copies * once.length) + choices;
    all.operators = (copies * once.operators) + choices;
    return Checked(least == 0 ? all.Or({}) : all);
  }

  std::string_view pattern_;
  std::string_view rest_;
};

}  // namespace

void RefuseCostlyRegex(std::string_view pattern) { Estimator(pattern).Alternatives(0); }

}  // namespace hookline
