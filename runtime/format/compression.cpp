#include "hookline/format/compression.h"

#include <zstd.h>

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

bool Decompress(std::string_view frame, size_t most_bytes, std::string& out) {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                                  ZSTD_freeDCtx);
  // zstd reports an unknown or bad size as a number near 2^64, so one comparison covers both.
  const uint64_t size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size > most_bytes) return false;
  out.resize(size);
  return ZSTD_decompressDCtx(context.get(), out.data(), size, frame.data(), frame.size()) == size;
}

}  // namespace hookline::format
