#include "trace_recipe.h"

#include <bit>

#include "framing.h"
#include "hookline/format/compression.h"
#include "hookline/format/wire.h"

namespace hookline::fuzz {
namespace {

// Values of the byte of twists; any other leaves the block sound.
enum Twist : uint8_t {
  kCompress = 1,
  kClaimCompression,
  kLeaveStreams,
  kSpoilChecksum,
  kSkipNumber,
  kRepeatNumber,
  kOverstateSize,
  kOmitHeader,
};

// The count follows from the codes, so that a mutation need not change three things at once.
void CompressStreams(std::string& payload) {
  format::Zones zones;
  std::string_view rest = payload;
  if (!format::Deserialize(rest, zones)) return;
  zones.event_count = std::ranges::count_if(zones.codes, [](uint8_t byte) { return byte < 0x80; });
  zones.codes = format::Compress(zones.codes, 1);
  zones.deltas = format::Compress(zones.deltas, 1);
  payload.clear();
  format::Serialize(zones, payload);
}

std::string Framed(format::BlockType type, uint8_t twist, std::string payload, uint32_t& sequence) {
  if (twist == kOmitHeader) return payload;
  if (type == format::BlockType::kZones && twist != kLeaveStreams) CompressStreams(payload);
  if (twist == kCompress) payload = format::Compress(payload, 1);
  if (twist == kSkipNumber) ++sequence;
  if (twist == kRepeatNumber) --sequence;
  const bool is_zstd = twist == kCompress || twist == kClaimCompression;
  format::BlockHeader header = {
      .type = type,
      .encoding = is_zstd ? format::Encoding::kZstd : format::Encoding::kPlain,
      .sequence = sequence++,
      .payload_bytes = static_cast<uint32_t>(payload.size() * (twist == kOverstateSize ? 3 : 1)),
      .payload_checksum = format::Checksum(payload) + (twist == kSpoilChecksum ? 1 : 0)};
  format::kBlockMarker.copy(header.marker.data(), header.marker.size());
  header.header_checksum = format::HeaderChecksum(header);
  return std::string(format::BytesOf(header)) + payload;
}

template <typename... Records>
std::string RecipeOf(const Records&... records) {
  std::string recipe;
  const auto add = [&](format::BlockType type, const auto& record) {
    std::string payload;
    format::Serialize(record, payload);
    recipe += std::string{static_cast<char>(type), 0, static_cast<char>(payload.size())} + payload;
  };
  (add(Records::kType, records), ...);
  return recipe;
}

}  // namespace

std::string TraceFrom(std::string_view recipe) {
  format::FileHeader header = {.version = format::kVersion};
  format::kFileMagic.copy(header.magic.data(), header.magic.size());
  std::string trace(format::BytesOf(header));
  for (uint32_t sequence = 0; recipe.size() >= 3;) {
    const std::string payload(recipe.substr(3, static_cast<uint8_t>(recipe[2])));
    trace += Framed(static_cast<format::BlockType>(recipe[0]), recipe[1], payload, sequence);
    recipe.remove_prefix(3 + payload.size());
  }
  return trace;
}

std::vector<std::string> SampleRecipes() {
  using namespace std::string_literals;
  std::vector<std::string> recipes;
  // Large numbers have long varints, and those mutate into others as large.
  for (const int64_t start : {int64_t{100}, (int64_t{1} << 62) - 5000}) {
    std::string notes;
    for (int kind = 0; kind <= static_cast<int>(format::NoteKind::kFree); ++kind) {
      const format::Note note = {
          static_cast<format::NoteKind>(kind), 1,  start + (kind * 10), "f", 1,
          std::bit_cast<uint64_t>(kind * 1.0), "t"};
      notes += RecipeOf(format::Notes{{note, note}});
    }
    for (int mode = 0; mode < 3; ++mode) {
      const std::string body = RecipeOf(
          format::Capture{start, 1, "tsc", static_cast<format::FrameMode>(mode), "f", 20000},
          format::Process{1, 9, "p", "./p"}, format::Track{1, {}, 1, 9, "t"},
          format::Functions{{{1, "f", "f", "a.c", 1, "p"}, {2, "g", "g", "a.c", 2, "p"}}},
          format::Switch{1, start, true, {1, 2}},
          format::Zones{1, start, {}, 0, "\1\2\0\0\1\0\1\2"s, "\0\1\2\3\4\5\6\7"s},
          format::Loss{1, start + 300, 10, 2},
          format::Zones{1,
                        start + 400,
                        {{1, start + 210}, {2, start + 280}},
                        0,
                        "\0\0\1"s,
                        "\1\xff\xff\xff\xff\x01\1"s},
          format::Zones{2, start, {{2, start}}, 0, "\1\0"s, "\1\1"s},
          format::TrackEnd{1, start + 900});
      recipes.push_back(body + RecipeOf(format::CaptureEnd{start + 1000}));
      recipes.push_back(body + notes);
    }
  }
  return recipes;
}

}  // namespace hookline::fuzz
