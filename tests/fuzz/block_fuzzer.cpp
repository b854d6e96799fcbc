// The block reader and the zone streams, without the cost of a database.

#include <algorithm>

#include "fuzzer.h"
#include "hookline/format/trace_reader.h"
#include "hookline/format/zone_stream.h"
#include "hookline/testing/scratch_dir.h"
#include "trace_recipe.h"

namespace hookline::fuzz {
namespace {

void TryZones(const format::Zones& zones) {
  format::ZoneEvents events;
  if (!format::DecodeZones(zones, events) || events.codes.empty()) return;
  Require(std::ranges::is_sorted(events.times_ns), "times never decrease");
  const std::optional<format::Zones> rest =
      format::ZonesFrom(zones, events.times_ns[events.times_ns.size() / 2]);
  Require(!rest || format::DecodeZones(*rest, events), "a sound block's second half is sound");
}

}  // namespace

std::vector<std::string> Seeds() { return SampleRecipes(); }

void Try(std::string_view input) try {
  static const testing::ScratchDir dir;
  format::TraceReader reader(File::OpenForReading(dir.Write("run.hlt", TraceFrom(input))));
  while (const std::optional<format::Record> record = reader.Next()) {
    if (const auto* zones = std::get_if<format::Zones>(&*record)) TryZones(*zones);
  }
  Require(reader.offset() == reader.size_bytes(), "the whole file is read");
} catch (const Error& error) {
  if (!IsRefusal(error)) throw;
}

}  // namespace hookline::fuzz
