#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <queue>
#include <span>
#include <unordered_set>
#include <vector>

#include "functions/selection.h"
#include "hookline/recorder/record.h"

namespace hookline::recorder {

// Follows the frames, to say how much a flight recorder keeps and when it saves.
class FlightPlan {
 public:
  // One thread's place in its frames.
  class Follower {
   public:
    explicit Follower(FlightPlan& plan) : plan_(plan) { plan.followers_.insert(this); }
    Follower(const Follower&) = delete;
    Follower& operator=(const Follower&) = delete;
    ~Follower() { plan_.followers_.erase(this); }

    void Follow(std::span<const format::FunctionId> codes, std::span<const int64_t> times_units);

   private:
    friend class FlightPlan;
    FlightPlan& plan_;
    size_t depth_ = 0;                 // Inside the outermost call of a frame function; 0 outside.
    std::optional<int64_t> start_ns_;  // Of the frame that is running.
  };

  FlightPlan(const Options& options, const Selection& selection)
      : options_(options), selection_(selection) {}

  // For frames that the program marks itself. They are followed at the end of the round, in order
  // of time, since threads are read in turn and a frame may end on another.
  void Follow(format::ProcessId process, const format::Note& note);
  void EndRound();
  // Whether it goes by frames and has seen none.
  [[nodiscard]] bool LacksFrames() const;
  void RequestSave(int64_t now_ns);

  [[nodiscard]] int64_t KeepFromNs(int64_t now_ns) const;
  // Saves are spaced out, so that a run of slow frames shares one file.
  [[nodiscard]] bool IsSaveDue(int64_t now_ns) const;
  void NoteSaved(int64_t now_ns);

 private:
  // The frames of one name; those of the frame function have none.
  struct Series {
    uint64_t count = 0;
    std::priority_queue<int64_t, std::vector<int64_t>, std::greater<>> latest_starts_ns;
    std::map<std::pair<format::ProcessId, uint64_t>, int64_t> open_starts_ns;  // By key.
  };

  void NoteFrame(Series& series, int64_t start_ns, int64_t end_ns);

  const Options& options_;
  const Selection& selection_;
  std::map<std::string, Series> marked_;
  Series calls_;
  const Series* leader_ = &calls_;  // The one with the most frames, which an import would choose.
  std::multimap<int64_t, std::pair<format::ProcessId, format::Note>> round_notes_;  // By time.
  std::unordered_set<const Follower*> followers_;
  std::optional<int64_t> wanted_from_ns_;  // Of a save that is waiting.
  int64_t next_save_ns_ = 0;
};

}  // namespace hookline::recorder
