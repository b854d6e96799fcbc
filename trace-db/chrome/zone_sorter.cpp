#include "chrome/zone_sorter.h"

#include <algorithm>
#include <vector>

#include "chrome/nester.h"
#include "hookline/support/error.h"

namespace hookline::db::chrome {
namespace {

constexpr int64_t kRowsPerTick = 1 << 16;

const Connection* WithTables(const Connection& scratch) {
  // An edge without an `ending` is a B event.
  scratch.Execute(R"(
    CREATE TABLE edge (track, ts, function, ending);
    CREATE TABLE zone (track, ts, end, function, ending, rank, end_rank);
    CREATE TABLE track (id INTEGER PRIMARY KEY, last_ts, longest_first, children_come_first))");
  return &scratch;
}

// Zones with one start go longest first, unless B and E events alone came, in order of time. Those
// that are equal in length too go in the order in which the tool writes parents and children.
constexpr const char* kSortedZonesSql = R"(
  SELECT track, ts, coalesce(end, last_ts), function, ending, end_rank
  FROM zone CROSS JOIN track ON track.id = zone.track
  ORDER BY track, ts, iif(longest_first, -coalesce(end, last_ts + 1), 0),
           iif(children_come_first AND end_rank = 0 AND end IS NOT NULL, -rank, rank))";

}  // namespace

ZoneSorter::ZoneSorter(const Connection& scratch, NoteSorter& notes)
    : scratch_(*WithTables(scratch)),
      notes_(notes),
      insert_edge_(scratch, "INSERT INTO edge VALUES (?, ?, ?, ?)"),
      insert_zone_(scratch, "INSERT INTO zone VALUES (?, ?, ?, ?, ?, ?, ?)") {}

ZoneSorter::Track& ZoneSorter::Note(format::TrackId track, int64_t ts_ns) {
  has_fine_times_ |= ts_ns % 1000 != 0;
  Track& state = tracks_[track];
  state.has_gone_back |= ts_ns < state.last_ns;
  state.last_ns = std::max(state.last_ns, ts_ns);
  return state;
}

void ZoneSorter::AddBegin(format::TrackId track, int64_t ts_ns, format::FunctionId function) {
  Note(track, ts_ns);
  insert_edge_.Run(track, ts_ns, function, std::monostate());
}

void ZoneSorter::AddEnd(format::TrackId track, int64_t ts_ns, format::FunctionId function,
                        bool unfinished) {
  Note(track, ts_ns);
  insert_edge_.Run(track, ts_ns, function,
                   static_cast<int>(unfinished ? Ending::kUnfinished : Ending::kFinished));
}

void ZoneSorter::AddWhole(format::TrackId track, int64_t ts_ns, std::optional<int64_t> end_ns,
                          format::FunctionId function) {
  Track& state = Note(track, ts_ns);
  if (end_ns) {
    Note(track, *end_ns);
    state.children_come_first |= state.has_whole_zones && ts_ns <= state.previous_ts &&
                                 *end_ns >= state.previous_end && state.previous_end > ts_ns &&
                                 *end_ns - ts_ns > state.previous_end - state.previous_ts;
    state.previous_ts = ts_ns;
    state.previous_end = *end_ns;
  }
  state.has_whole_zones = true;
  insert_zone_.Run(track, ts_ns, end_ns, function,
                   static_cast<int>(end_ns ? Ending::kFinished : Ending::kNever), ++count_, 0);
}

void ZoneSorter::PairEdges(const std::function<void()>& tick) {
  struct Begin {
    int64_t ts;
    int64_t function;
    int64_t rank;
  };
  std::vector<Begin> open;
  format::TrackId track = 0;
  const auto leave_open = [&] {
    for (const Begin& begin : std::exchange(open, {})) {
      insert_zone_.Run(track, begin.ts, std::monostate(), begin.function,
                       static_cast<int>(Ending::kNever), begin.rank, 0);
    }
  };
  for (Statement row(scratch_, "SELECT * FROM edge ORDER BY track, ts, rowid"); row.Step();) {
    if (++count_ % kRowsPerTick == 0) tick();
    if (row.Int(0) != track) leave_open();
    track = row.Int(0);
    const int64_t ts = row.Int(1);
    if (!row.OptionalInt(3)) {
      if (open.size() == format::kMaxDepth) {
        Fail("{} has more than {} B events open on one thread", scratch_.shown_path(), open.size());
      }
      open.push_back({ts, row.Int(2), count_});
    } else if (open.empty()) {
      notes_.Add(format::Loss{track, ts, 0, 1, format::LossReason::kUnpaired});
    } else {
      // The format lets an E event have any name or none. One that names an outer zone means it.
      constexpr ptrdiff_t kMostSearched = 256;
      const auto stop = open.rbegin() + std::min(std::ssize(open), kMostSearched);
      auto begin = std::ranges::find(open.rbegin(), stop, row.Int(2), &Begin::function);
      if (begin == stop) begin = open.rbegin();
      insert_zone_.Run(track, begin->ts, ts, begin->function, row.Int(3), begin->rank, count_);
      open.erase(std::next(begin).base());
    }
  }
  leave_open();
}

void ZoneSorter::WriteTo(format::TraceWriter& writer, int64_t shift_ns,
                         const std::function<void()>& tick) {
  PairEdges(tick);
  Statement insert_track(scratch_, "INSERT INTO track VALUES (?, ?, ?, ?)");
  for (const auto& [id, track] : tracks_) {
    insert_track.Run(id, track.last_ns, track.has_whole_zones || track.has_gone_back,
                     track.children_come_first);
  }
  std::optional<Nester> nester;
  format::TrackId track = 0;
  for (Statement row(scratch_, kSortedZonesSql); row.Step();) {
    if (++count_ % kRowsPerTick == 0) tick();
    if (row.Int(0) != track) {
      if (nester) nester->Finish();
      track = row.Int(0);
      // Only a length is rounded apart from its start.
      const int64_t resolution_ns = has_fine_times_ ? format::kTimeUnitNs : 1000;
      nester.emplace(writer, track, tracks_[track].has_whole_zones ? resolution_ns : 0);
    }
    const Zone zone = {.ts = row.Int(1) + shift_ns,
                       .end = row.Int(2) + shift_ns,
                       .function = static_cast<format::FunctionId>(row.Int(3)),
                       .ending = static_cast<Ending>(row.Int(4)),
                       .end_rank = row.Int(5)};
    if (const auto reason = nester->Add(zone)) {
      const int64_t dur = zone.ending == Ending::kNever ? 0 : zone.end - zone.ts;
      notes_.Add(format::Loss{track, row.Int(1), dur, 1, *reason});
    }
  }
  if (nester) nester->Finish();
}

}  // namespace hookline::db::chrome
