#include "chrome/converter.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>

#include "chrome/own_events.h"
#include "hookline/support/error.h"
#include "hookline/support/text.h"
#include "loss_reasons.h"

namespace hookline::db::chrome {
namespace {

using format::NoteKind;

// A `long double` holds the nanoseconds since 1970 exactly.
std::optional<long double> NumberIn(const std::string& text) {
  char* end = nullptr;
  const long double number = std::strtold(text.c_str(), &end);
  if (end == text.c_str() || !Trim(end).empty() || !std::isfinite(number)) return std::nullopt;
  return number;
}

uint64_t KeyOf(const std::string& id) {
  char* end = nullptr;
  const uint64_t number = std::strtoull(id.c_str(), &end, id.starts_with("0x") ? 16 : 10);
  return *end == 0 && number != UINT64_MAX ? number : std::hash<std::string>()(id);
}

bool HasPhase(const Event& event, std::string_view phases) {
  return event.phase.size() == 1 && phases.find(event.phase[0]) != std::string_view::npos;
}

}  // namespace

Converter::Converter(const Connection& scratch)
    : shown_path_(scratch.shown_path()),
      catalog_(shown_path_),
      notes_(scratch),
      zones_(scratch, notes_) {}

std::optional<int64_t> Converter::Nanoseconds(const std::string& microseconds) const {
  const std::optional<long double> number = NumberIn(microseconds);
  if (!number) return std::nullopt;
  if (std::abs(*number) > 4e15L) {
    Fail("{} has a time of {} microseconds, which is more than 126 years; is its unit wrong?",
         shown_path_, microseconds.substr(0, 40));
  }
  return std::llround(*number * 1000);
}

int64_t Converter::Reach(int64_t ts_ns) {
  first_ns_ = std::min(first_ns_, ts_ns);
  last_ns_ = std::max(last_ns_, ts_ns);
  // A trace's times are from 0 to half the range of the type.
  if (last_ns_ > (INT64_MAX / 2) + std::min<int64_t>(first_ns_, 0) - format::kTimeUnitNs) {
    Fail("{} has times that span more than 146 years; is their unit wrong?", shown_path_);
  }
  return ts_ns;
}

void Converter::Add(const Event& event) {
  if (event.phase == "M") catalog_.Rename(event);
  is_excerpt_ |= event.phase == "M" && event.name == kExcerptName;
  if (!HasPhase(event, "BEXCiIRnbeSFstf")) {
    // Writers end a list with `{}`, to have something after the last comma.
    if (event.phase.empty() && !event.ts.empty()) ++unreadable_events_;
    return;
  }
  const std::optional<int64_t> ts_ns = Nanoseconds(event.ts);
  if (!ts_ns) {
    ++unreadable_events_;
  } else if (HasPhase(event, "BEX")) {
    AddZoneEvent(event, Reach(*ts_ns));
  } else if (event.category == kLossCategory) {
    AddLoss(event, *ts_ns);
  } else {
    AddNote(event, Reach(*ts_ns));
  }
}

void Converter::AddZoneEvent(const Event& event, int64_t ts_ns) {
  const format::TrackId track = catalog_.TrackOf(event).id;
  if (event.phase == "E") {
    zones_.AddEnd(track, ts_ns, catalog_.KnownFunction(event), !event.Arg(kUnfinishedArg).empty());
  } else if (event.phase == "B") {
    zones_.AddBegin(track, ts_ns, catalog_.FunctionOf(event));
  } else if (event.dur.empty() || event.dur == "-1") {
    zones_.AddWhole(track, ts_ns, std::nullopt, catalog_.FunctionOf(event));
  } else if (const std::optional<int64_t> dur = Nanoseconds(event.dur); dur >= 0) {
    zones_.AddWhole(track, ts_ns, Reach(ts_ns + *dur), catalog_.FunctionOf(event));
  } else {
    notes_.Add(format::Loss{track, ts_ns, 0, 1, format::LossReason::kDamaged});
  }
}

void Converter::AddNote(const Event& event, int64_t ts_ns) {
  const format::Track& track = catalog_.TrackOf(event);
  const auto note = [&](NoteKind kind) {
    return format::Note{kind, track.id, ts_ns, event.name, KeyOf(event.id)};
  };
  const bool is_frame = event.category == kFrameCategory;
  if (HasPhase(event, "bS")) {
    notes_.AddEdge(note(is_frame ? NoteKind::kFrameBegin : NoteKind::kSpanBegin), track.process,
                   event.category);
  } else if (HasPhase(event, "eF")) {
    notes_.AddEdge(note(is_frame ? NoteKind::kFrameEnd : NoteKind::kSpanEnd), track.process,
                   event.category);
  } else if (HasPhase(event, "stf")) {
    notes_.Add(note(NoteKind::kFlow));
  } else if (event.phase != "C") {
    notes_.Add(format::Note{.track = track.id, .ts_ns = ts_ns, .text = event.name});
  } else {
    for (const auto& [series, text] : event.args) {
      const std::optional<long double> value = NumberIn(text);
      if (!value) continue;
      format::Note sample = note(NoteKind::kCounter);
      if (!event.id.empty()) sample.name += fmt::format("[{}]", event.id);
      if (series != "value" && series != event.name) sample.name += '.' + series;
      sample.value_bits = std::bit_cast<uint64_t>(std::strtod(text.c_str(), nullptr));
      notes_.Add(sample);
    }
  }
}

void Converter::AddLoss(const Event& event, int64_t ts_ns) {
  const auto count = [&](std::string_view key) {
    return static_cast<int64_t>(std::clamp(NumberIn(event.Arg(key)).value_or(0), 0.0L, 4e18L));
  };
  const std::string reason = event.name.substr(event.name.rfind(' ') + 1);
  notes_.Add(format::Loss{
      .track = event.scope == "g" ? 0 : catalog_.TrackOf(event).id,
      .ts_ns = std::max<int64_t>(ts_ns, 0),
      .duration_ns = count("dur_ns"),
      .events = static_cast<uint64_t>(count("events")),
      .reason = static_cast<format::LossReason>(
          std::ranges::find(kLossReasons, reason, &LossKind::name) - kLossReasons.begin())});
}

void Converter::WriteTo(format::TraceWriter& writer, bool is_whole,
                        const std::function<void()>& tick) {
  if (first_ns_ > last_ns_) {
    Fail("{} is JSON, but has no event of Chrome's trace format, with a \"ph\" and a \"ts\"",
         shown_path_);
  }
  if (unreadable_events_ > 0) {
    notes_.Add(format::Loss{0, first_ns_, 0, unreadable_events_, format::LossReason::kDamaged});
  }
  const int64_t shift_ns = std::max<int64_t>(-first_ns_, 0);
  writer.Write(format::Capture{.start_ns = first_ns_ + shift_ns, .is_excerpt = is_excerpt_});
  catalog_.WriteTo(writer);
  zones_.WriteTo(writer, shift_ns, tick);
  notes_.WriteTo(writer, shift_ns);
  if (is_whole) writer.Write(format::CaptureEnd{.ts_ns = last_ns_ + shift_ns});
  writer.Flush();
}

}  // namespace hookline::db::chrome
