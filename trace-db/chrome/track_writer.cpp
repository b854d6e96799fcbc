#include "chrome/track_writer.h"

#include <algorithm>
#include <utility>

namespace hookline::db::chrome {

void TrackWriter::Enter(format::FunctionId function, int64_t ts_ns) {
  AppendHeldExits();
  Append(function, ts_ns);
}

void TrackWriter::Exit(int64_t ts_ns, bool unfinished) {
  if (!unfinished || ts_ns != now_ns_) AppendHeldExits();
  if (!unfinished) {
    Append(format::kExitCode, ts_ns);
    return;
  }
  now_ns_ = ts_ns;
  if (++held_exits_ == open_.size()) Finish();
}

void TrackWriter::Finish() {
  Flush();
  writer_.Write(format::TrackEnd{.track = track_, .ts_ns = now_ns_});
  open_.clear();
  held_exits_ = 0;
}

void TrackWriter::AppendHeldExits() {
  for (; held_exits_ > 0; --held_exits_) Append(format::kExitCode, now_ns_);
}

void TrackWriter::Append(format::FunctionId code, int64_t ts_ns) {
  now_ns_ = ts_ns;
  const int64_t units = ts_ns / format::kTimeUnitNs;
  if (!encoder_) encoder_.emplace(track_, units, open_);
  encoder_->Append({&code, 1}, {&units, 1});
  if (code == format::kExitCode) {
    open_.pop_back();
  } else {
    open_.push_back({.function = code, .start_ns = units * format::kTimeUnitNs});
  }
  // Each block repeats the open zones, which must not outweigh its events.
  if (encoder_->event_count() >= std::max<size_t>(1 << 16, open_.size())) Flush();
}

void TrackWriter::Flush() {
  if (encoder_) writer_.Write(std::move(*encoder_).Finish());
  encoder_.reset();
}

}  // namespace hookline::db::chrome
