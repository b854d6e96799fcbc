#include "long_matches.h"

#define ZSTD_STATIC_LINKING_ONLY  // For ZSTD_compressSequences.
#include <zstd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <memory>
#include <utility>
#include <vector>

#include "hookline/format/compression.h"

namespace hookline::format {
namespace {

constexpr int kStreamLevel = 1;
constexpr int kWindowBits = 19;

class MatchFinder {
 public:
  explicit MatchFinder(std::string_view bytes) : bytes_(bytes.data()) {}

  // The matches of one zstd block, and then the mark of its end.
  void AddBlock(size_t begin, size_t end, std::vector<ZSTD_Sequence>& sequences) {
    size_t literals = begin;
    for (size_t at = begin + 1; at + kLeastBytes <= end;) {
      size_t from = std::exchange(LatestLike(at), at);
      if ((Difference(from, at) | Difference(from + 8, at + 8) | ((at - from) >> kWindowBits)) !=
          0) {
        ++at;
        continue;
      }
      const size_t after = EndOfMatch(from + kLeastBytes, at + kLeastBytes, end);
      for (; at > literals && from > 0 && bytes_[at - 1] == bytes_[from - 1]; --at) --from;
      sequences.push_back({.offset = static_cast<unsigned>(at - from),
                           .litLength = static_cast<unsigned>(at - literals),
                           .matchLength = static_cast<unsigned>(after - at)});
      at = literals = after;
      if (at + kLeastBytes <= end) LatestLike(at - 8) = at - 8;
    }
    sequences.push_back({.litLength = static_cast<unsigned>(end - literals)});
  }

 private:
  static constexpr size_t kLeastBytes = 16;
  static constexpr int kHashBits = 13;

  [[nodiscard]] uint64_t WordAt(size_t at) const {
    uint64_t word = 0;
    std::memcpy(&word, bytes_ + at, sizeof word);
    return word;
  }
  [[nodiscard]] uint64_t Difference(size_t a, size_t b) const { return WordAt(a) ^ WordAt(b); }

  uint32_t& LatestLike(size_t at) {
    const uint64_t hash = (WordAt(at) * 0x9e3779b185ebca87) + (WordAt(at + 8) * 0xc2b2ae3d27d4eb4f);
    return latest_[hash >> (64 - kHashBits)];
  }

  [[nodiscard]] size_t EndOfMatch(size_t from, size_t at, size_t end) const {
    for (; at + 8 <= end; from += 8, at += 8) {
      if (const uint64_t bits = Difference(from, at)) return at + (std::countr_zero(bits) / 8);
    }
    return at;
  }

  const char* bytes_;
  std::array<uint32_t, size_t{1} << kHashBits> latest_{};
};

ZSTD_CCtx* NewSequenceContext() {
  ZSTD_CCtx* context = ZSTD_createCCtx();
  ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, kStreamLevel);
  ZSTD_CCtx_setParameter(context, ZSTD_c_windowLog, kWindowBits);
  ZSTD_CCtx_setParameter(context, ZSTD_c_blockDelimiters, ZSTD_sf_explicitBlockDelimiters);
  return context;
}

}  // namespace

std::string CompressByLongMatches(std::string_view bytes) {
  // A short stream has few long matches yet. And zstd may change this interface between series.
  constexpr size_t kLeastStreamBytes = 64 << 10;
  if (bytes.size() < kLeastStreamBytes || ZSTD_versionNumber() / 100 != ZSTD_VERSION_NUMBER / 100) {
    return Compress(bytes, kStreamLevel);
  }
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(
      NewSequenceContext(), ZSTD_freeCCtx);
  thread_local std::vector<ZSTD_Sequence> sequences;
  thread_local std::vector<char> frame;
  sequences.clear();
  MatchFinder finder(bytes);
  for (size_t at = 0; at < bytes.size(); at += ZSTD_BLOCKSIZE_MAX) {
    finder.AddBlock(at, std::min<size_t>(at + ZSTD_BLOCKSIZE_MAX, bytes.size()), sequences);
  }
  frame.resize(std::max(frame.size(), ZSTD_compressBound(bytes.size())));
  ZSTD_CCtx_reset(context.get(), ZSTD_reset_session_only);
  const size_t size =
      ZSTD_compressSequences(context.get(), frame.data(), frame.size(), sequences.data(),
                             sequences.size(), bytes.data(), bytes.size());
  return ZSTD_isError(size) != 0 ? Compress(bytes, kStreamLevel) : std::string(frame.data(), size);
}

}  // namespace hookline::format
