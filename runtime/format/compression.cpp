#include "hookline/format/compression.h"

#include <zstd.h>

#include <array>
#include <memory>

#include "hookline/support/error.h"

namespace hookline::format {

std::string Compress(std::string_view bytes, int level) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                  ZSTD_freeCCtx);
  std::string frame(ZSTD_compressBound(bytes.size()), '\0');
  const size_t size = ZSTD_compressCCtx(context.get(), frame.data(), frame.size(), bytes.data(),
                                        bytes.size(), level);
  if (ZSTD_isError(size) != 0) Fail("cannot compress: {}", ZSTD_getErrorName(size));
  frame.resize(size);
  return frame;
}

void PadFrame(std::string& frame, size_t least_bytes) {
  if (frame.size() >= least_bytes) return;
  const auto padding = static_cast<uint32_t>(least_bytes - frame.size());
  const std::array<uint32_t, 2> skippable_header = {ZSTD_MAGIC_SKIPPABLE_START, padding};
  frame.append(reinterpret_cast<const char*>(skippable_header.data()), sizeof skippable_header);
  frame.append(padding, '\0');
}

std::optional<uint64_t> DecompressedSize(std::string_view frame) {
  const uint64_t size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size == ZSTD_CONTENTSIZE_UNKNOWN || size == ZSTD_CONTENTSIZE_ERROR) return std::nullopt;
  return size;
}

bool Decompress(std::string_view frame, size_t most_bytes, std::string& out) {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                                  ZSTD_freeDCtx);
  const std::optional<uint64_t> size = DecompressedSize(frame);
  if (!size || *size > most_bytes) return false;
  out.resize(*size);
  return ZSTD_decompressDCtx(context.get(), out.data(), *size, frame.data(), frame.size()) == *size;
}

}  // namespace hookline::format
