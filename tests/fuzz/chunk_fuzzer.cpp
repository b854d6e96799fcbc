// The reader of a database's chunks, which may come from anyone.

#include "fuzzer.h"
#include "hookline/core/chunk.h"
#include "hookline/format/wire.h"

namespace hookline::fuzz {
namespace {

// Unsigned, since the wire has no negative numbers.
struct Input {
  uint64_t first_id = 0, zone_count = 0, first_ts = 0, unit_ns = 0;
  uint32_t outer_depth = 0;
  std::string ancestors, functions, exits, gaps, durs;
  std::vector<uint64_t> late_ends;
  static auto Fields(auto& r) {
    return std::tie(r.first_id, r.zone_count, r.first_ts, r.unit_ns, r.outer_depth, r.ancestors,
                    r.functions, r.exits, r.gaps, r.durs, r.late_ends);
  }
};

}  // namespace

std::vector<std::string> Seeds() {
  using namespace std::string_literals;
  std::vector<std::string> seeds;
  for (const uint64_t scale : {uint64_t{10}, uint64_t{INT64_MAX} - 2}) {
    format::Serialize(Input{scale,
                            4,
                            scale,
                            scale,
                            2,
                            "\3\2\1",
                            "\1\2\2\x81\1",
                            "\0\0\1\3"s,
                            "\0\1\2\3"s,
                            "\x09\1\xff\xff\xff\xff\xff\xff\xff\xff\x7f\1",
                            {scale + 3}},
                      seeds.emplace_back());
  }
  return seeds;
}

void Try(std::string_view input) {
  Input fields;
  if (!format::Deserialize(input, fields)) return;
  core::StoredChunk chunk = {.first_id = static_cast<int64_t>(fields.first_id),
                             .zone_count = static_cast<int64_t>(fields.zone_count),
                             .first_ts = static_cast<int64_t>(fields.first_ts),
                             .unit_ns = static_cast<int64_t>(fields.unit_ns),
                             .outer_depth = fields.outer_depth,
                             .ancestors = fields.ancestors,
                             .functions = fields.functions,
                             .exits = fields.exits,
                             .gaps = fields.gaps,
                             .durs = fields.durs};
  for (const uint64_t id : fields.late_ends) chunk.late_ends.push_back({static_cast<int64_t>(id)});
  core::SetHoldsAny(fields.functions, {1, 300});
  static core::ZoneColumns zones;
  if (!core::DecodeChunk(chunk, zones)) return;
  core::ZoneColumns::ForEachColumn([&](auto column) {
    Require((zones.*column).size() == fields.zone_count, "each column has a value for each zone");
  });
  // The chunk cache and the scan of `zone` go by this.
  for (size_t i = 0; i < zones.size(); ++i) {
    Require(zones.id[i] > 0 && zones.id[i] - static_cast<int64_t>(i) == chunk.first_id,
            "ids count up from the first");
    Require(zones.parent_id[i] >= 0 && zones.parent_id[i] < zones.id[i], "parents come first");
    Require(zones.ts[i] >= 0 && zones.dur[i] >= 0 && zones.dur[i] <= INT64_MAX - zones.ts[i],
            "a zone's end can be calculated");
  }
}

}  // namespace hookline::fuzz
