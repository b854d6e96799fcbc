#include <gmock/gmock.h>

#include <random>

#include "hookline/format/trace_reader.h"
#include "hookline/format/trace_writer.h"
#include "hookline/format/zone_stream.h"
#include "hookline/testing/scratch_dir.h"

namespace hookline::format {
namespace {

using ::testing::ElementsAre;

// A trace of `Track` blocks with ids 1 to 5; reading gives their ids, and 0 for damage.
class TraceFile : public ::testing::Test {
 protected:
  TraceFile() {
    TraceWriter writer(File::Create(dir_ / "whole"));
    for (TrackId id = 1; id <= 5; ++id) {
      starts_.push_back(writer.size_bytes());
      writer.Write(Track{.id = id, .name = std::string(size_t{100} * id, 'x')});
    }
    writer.Flush();
    bytes_ = ReadWholeFile(dir_ / "whole");
    starts_.push_back(bytes_.size());
  }

  std::vector<TrackId> Read(std::string_view bytes) {
    TraceReader reader(File::OpenForReading(dir_.Write("changed", bytes)));
    std::vector<TrackId> ids;
    while (const auto record = reader.Next()) {
      ids.push_back(std::holds_alternative<Damage>(*record) ? 0 : std::get<Track>(*record).id);
    }
    return ids;
  }

  testing::ScratchDir dir_;
  std::string bytes_;
  std::vector<size_t> starts_;
};

TEST_F(TraceFile, EveryPrefixGivesItsWholeBlocks) {
  std::vector<TrackId> whole;
  for (size_t size = starts_[0]; size <= bytes_.size(); ++size) {
    if (size == starts_[whole.size() + 1]) whole.push_back(whole.size() + 1);
    ASSERT_EQ(Read(bytes_.substr(0, size)), whole) << size;
  }
}

TEST_F(TraceFile, AnyChangedByteCostsOnlyItsBlock) {
  for (size_t at = starts_[1]; at < starts_[2]; ++at) {
    std::string changed = bytes_;
    changed[at] ^= 0x10;
    ASSERT_THAT(Read(changed), ElementsAre(1, 0, 3, 4, 5)) << at;
  }
}

TEST_F(TraceFile, RemovedAndRepeatedBytesAreDamage) {
  const std::string second = bytes_.substr(starts_[1], starts_[2] - starts_[1]);
  EXPECT_THAT(Read(std::string(bytes_).erase(starts_[1], second.size())),
              ElementsAre(1, 0, 3, 4, 5));
  EXPECT_THAT(Read(std::string(bytes_).erase(starts_[1] + 30, 50)), ElementsAre(1, 0, 3, 4, 5));
  EXPECT_THAT(Read(std::string(bytes_).insert(starts_[2], second)), ElementsAre(1, 2, 0, 3, 4, 5));
}

TEST(ZoneStream, RandomEventsSurviveEncoding) {
  std::mt19937_64 random(1);
  std::vector<FunctionId> codes;
  std::vector<int64_t> units;
  std::vector<int64_t> times_ns;
  int64_t now = 1000;
  for (int i = 0; i < 5000; ++i) {
    codes.push_back((random() % kMaxFunctions) >> (random() % 24));
    units.push_back(now += static_cast<int64_t>(random() >> (24 + random() % 40)));
    times_ns.push_back(now * kTimeUnitNs);
  }
  ZoneEncoder encoder(1, 1000, {});
  encoder.Append(std::span(codes).first(700), std::span(units).first(700));
  encoder.Append(std::span(codes).subspan(700), std::span(units).subspan(700));
  Zones record = std::move(encoder).Finish();

  ZoneEvents events;
  ASSERT_TRUE(DecodeZones(record, events));
  EXPECT_EQ(events.codes, codes);
  EXPECT_EQ(events.times_ns, times_ns);
  ++record.event_count;
  EXPECT_FALSE(DecodeZones(record, events));
}

TEST(ZoneStream, LongRepetitiveStreamsRoundTripAndShrink) {
  std::mt19937_64 random(7);
  // About the edges of zstd's blocks, and beyond its window.
  for (const size_t count : {65'536, 131'071, 131'072, 131'075, 262'144, 700'000}) {
    std::vector<FunctionId> codes;
    std::vector<int64_t> units;
    std::vector<int64_t> times_ns;
    for (int64_t now = 0; codes.size() < count;) {
      // A start that comes back only after more than a window, and a stretch of noise.
      const size_t at = codes.size() % 600'000;
      codes.push_back(at < 100 ? 200 + at : at % 23);
      units.push_back(now +=
                      at / 5000 == 3 ? random() % 128 : at % 5 + (random() % 50 == 0 ? 1 : 0));
      times_ns.push_back(now * kTimeUnitNs);
    }
    ZoneEncoder encoder(1, 0, {});
    encoder.Append(codes, units);
    const Zones record = std::move(encoder).Finish();
    ZoneEvents events;
    ASSERT_TRUE(DecodeZones(record, events)) << count;
    EXPECT_TRUE(events.codes == codes && events.times_ns == times_ns) << count;
    EXPECT_LT(record.codes.size() + record.deltas.size(), count / 4);
  }
}

TEST(ZoneStream, ACutLeavesOutAZoneThatEndsRightThere) {
  ZoneEncoder encoder(1, 0, {});
  encoder.Append(std::vector<FunctionId>{1, 2, 0, 3, 0}, std::vector<int64_t>{0, 1, 5, 5, 9});
  const std::optional<Zones> rest = ZonesFrom(std::move(encoder).Finish(), 5 * kTimeUnitNs);
  ZoneEvents events;
  ASSERT_TRUE(rest && DecodeZones(*rest, events));
  EXPECT_THAT(rest->open_zones, ElementsAre(OpenZone{1, 0}));
  EXPECT_THAT(events.codes, ElementsAre(3, 0));
}

}  // namespace
}  // namespace hookline::format
