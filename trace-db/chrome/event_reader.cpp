#include "chrome/event_reader.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <istream>
#include <iterator>
#include <nlohmann/json.hpp>

#include "hookline/support/error.h"
#include "hookline/support/text.h"

namespace hookline::db::chrome {
namespace {

constexpr size_t kMostLevels = 1000;
constexpr size_t kMostArgs = 256;
constexpr size_t kMostTextBytes = 1 << 16;

constexpr auto kMembers =
    std::to_array<std::pair<std::string_view, std::string Event::*>>({{"ph", &Event::phase},
                                                                      {"name", &Event::name},
                                                                      {"cat", &Event::category},
                                                                      {"pid", &Event::pid},
                                                                      {"tid", &Event::tid},
                                                                      {"ts", &Event::ts},
                                                                      {"dur", &Event::dur},
                                                                      {"id", &Event::id},
                                                                      {"s", &Event::scope}});

class Handler final : public nlohmann::json::json_sax_t {
 public:
  Handler(JsonInput& input, const std::function<void(const Event&)>& visit)
      : input_(input), visit_(visit) {}

  bool null() override { return true; }
  bool boolean(bool value) override { return Take(value ? "true" : "false"); }
  bool number_integer(int64_t value) override { return Take(std::to_string(value)); }
  bool number_unsigned(uint64_t value) override { return Take(std::to_string(value)); }
  bool number_float(double /*value*/, const std::string& text) override { return Take(text); }
  bool string(std::string& text) override { return Take(text); }
  bool binary(binary_t& /*value*/) override { return true; }

  bool key(std::string& name) override {
    input_.NoteValue();
    key_.assign(name, 0, kMostTextBytes);
    return true;
  }

  bool start_object(size_t /*size*/) override {
    if (places_.empty()) return Enter(Place::kTop);
    if (places_.back() == Place::kList) return Enter(Place::kEvent);
    if (places_.back() == Place::kEvent && key_ == "args") return Enter(Place::kArgs);
    if (places_.back() == Place::kEvent && key_ == "id2") return Enter(Place::kId);
    return Enter(Place::kElsewhere);
  }

  bool start_array(size_t /*size*/) override {
    const bool is_list =
        places_.empty() || (places_.back() == Place::kTop && key_ == "traceEvents");
    return Enter(is_list ? Place::kList : Place::kElsewhere);
  }

  bool end_object() override {
    if (places_.back() == Place::kEvent) visit_(std::exchange(event_, {}));
    return end_array();
  }

  bool end_array() override {
    places_.pop_back();
    return true;
  }

  bool parse_error(size_t /*offset*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    if (input_.at_end() && !places_.empty()) {
      is_cut_ = places_ != std::vector{Place::kList};
      return false;
    }
    if (EndsAfterComma()) return false;
    std::string_view cause = error.what();
    cause.remove_prefix(cause.find("] ") + 2);
    Fail("{} is not valid JSON: {}", input_.path(), cause.substr(0, 240));
  }

  [[nodiscard]] bool is_cut() const { return is_cut_; }

 private:
  enum class Place : uint8_t { kTop, kList, kEvent, kArgs, kId, kElsewhere };

  // A writer that puts a comma after each event leaves one before the `]`. The parser cannot go on
  // from there, so no event may follow.
  bool EndsAfterComma() {
    if (input_.last_byte() != ']' || places_.empty() || places_.back() != Place::kList)
      return false;
    if (places_.front() == Place::kTop) return true;
    return std::all_of(std::istreambuf_iterator<char>(&input_), {},
                       [](unsigned char byte) { return std::isspace(byte) != 0; });
  }

  bool Enter(Place place) {
    if (places_.size() == kMostLevels) {
      Fail("{} has JSON nested more than {} deep", input_.path(), kMostLevels);
    }
    places_.push_back(place);
    return true;
  }

  bool Take(std::string_view text) {
    input_.NoteValue();
    text = text.substr(0, kMostTextBytes);
    const Place place = places_.empty() ? Place::kElsewhere : places_.back();
    if (place == Place::kId) event_.id = text;
    if (place == Place::kArgs && event_.args.size() < kMostArgs)
      event_.args.emplace_back(key_, text);
    if (place != Place::kEvent) return true;
    for (const auto& [name, member] : kMembers) {
      if (name == key_) event_.*member = member == &Event::name ? text : Trim(text);
    }
    return true;
  }

  JsonInput& input_;
  const std::function<void(const Event&)>& visit_;
  std::vector<Place> places_;
  std::string key_;
  Event event_;
  bool is_cut_ = false;
};

}  // namespace

std::string Event::Arg(std::string_view key) const {
  const auto arg = std::ranges::find(args, key, &decltype(args)::value_type::first);
  return arg != args.end() ? arg->second : "";
}

bool ReadEvents(JsonInput& input, const std::function<void(const Event&)>& visit) {
  Handler handler(input, visit);
  std::istream stream(&input);
  nlohmann::json::sax_parse(stream, &handler);
  return !handler.is_cut() && !input.is_cut();
}

}  // namespace hookline::db::chrome
