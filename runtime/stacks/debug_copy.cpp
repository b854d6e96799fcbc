#include "debug_copy.h"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <vector>

#include "hookline/stacks/code_file.h"
#include "hookline/support/error.h"

namespace hookline::stacks {
namespace {

constexpr size_t kPieceBytes = 64 << 10;
constexpr uint32_t kZstdSection = 2;  // ELFCOMPRESS_ZSTD, which older headers lack.

// Nothing unless it is DWARF. `.zdebug_` is the older way to say that it is compressed.
std::optional<std::string_view> DebugName(std::string_view name) {
  if (!name.starts_with(".debug_") && !name.starts_with(".zdebug_")) return std::nullopt;
  return name.substr(name.find('_') + 1);
}

bool IsWanted(const Section& section, SectionNames wanted) {
  return section.header.sh_type != SHT_NOBITS &&
         std::ranges::count(wanted, DebugName(section.name).value_or("")) != 0;
}

bool IsCompressed(const Section& section) {
  return (section.header.sh_flags & SHF_COMPRESSED) != 0 || section.name.starts_with(".zdebug_");
}

template <typename Take>
void ReadPieces(const File& file, uint64_t begin, uint64_t end, Take take) {
  std::vector<char> piece(kPieceBytes);
  for (uint64_t at = begin; at < end; at += piece.size()) {
    piece.resize(std::min<uint64_t>(piece.size(), end - at));
    if (file.ReadAt(at, piece) != piece.size()) Fail("it is cut short");
    take(std::string_view(piece.data(), piece.size()));
  }
}

void ExpandZlib(const File& from, uint64_t begin, uint64_t end, const File& to) {
  z_stream stream{};
  inflateInit(&stream);
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> owner(&stream, inflateEnd);
  std::vector<char> out(kPieceBytes);
  ReadPieces(from, begin, end, [&](std::string_view piece) {
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(piece.data()));
    stream.avail_in = piece.size();
    for (stream.avail_out = 0; stream.avail_out == 0;) {
      stream.next_out = reinterpret_cast<Bytef*>(out.data());
      stream.avail_out = out.size();
      const int status = inflate(&stream, Z_NO_FLUSH);
      if (status < 0 && status != Z_BUF_ERROR) Fail("a compressed section is damaged");
      to.Write({out.data(), out.size() - stream.avail_out});
    }
  });
}

void ExpandZstd(const File& from, uint64_t begin, uint64_t end, const File& to) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                     ZSTD_freeDCtx);
  std::vector<char> bytes(kPieceBytes);
  ReadPieces(from, begin, end, [&](std::string_view piece) {
    ZSTD_inBuffer in = {piece.data(), piece.size(), 0};
    for (bool is_full = true; is_full || in.pos < in.size;) {
      ZSTD_outBuffer out = {bytes.data(), bytes.size(), 0};
      if (ZSTD_isError(ZSTD_decompressStream(context.get(), &out, &in)) != 0) {
        Fail("a compressed section is damaged");
      }
      to.Write({bytes.data(), out.pos});
      is_full = out.pos == out.size;
    }
  });
}

void Expand(const File& from, const Section& section, const File& to) {
  constexpr size_t kOldHeaderBytes = 12;
  const uint64_t begin = section.header.sh_offset;
  const uint64_t end = begin + section.header.sh_size;
  if (!IsCompressed(section)) {
    return ReadPieces(from, begin, end, [&](std::string_view piece) { to.Write(piece); });
  }
  if (section.name.starts_with(".z")) return ExpandZlib(from, begin + kOldHeaderBytes, end, to);
  Elf64_Chdr header{};
  from.ReadAt(begin, {reinterpret_cast<char*>(&header), sizeof header});
  (header.ch_type == kZstdSection ? ExpandZstd : ExpandZlib)(from, begin + sizeof header, end, to);
}

// Not /tmp, which is often in memory.
File UnnamedFileOnDisk() {
  const char* chosen = secure_getenv("TMPDIR");
  const std::string folder = chosen != nullptr && *chosen != '\0' ? chosen : "/var/tmp";
  std::string path = folder + "/hookline-XXXXXX";
  File file = File::Adopt("a file in " + folder, mkostemp(path.data(), O_CLOEXEC));
  if (file.descriptor() < 0) FailWithErrno("cannot create a file in {} (set TMPDIR)", folder);
  unlink(path.c_str());
  return file;
}

template <typename Item>
std::string_view BytesIn(std::span<Item> items) {
  return {reinterpret_cast<const char*>(items.data()), items.size_bytes()};
}

}  // namespace

DebugSections SurveyDebugSections(const File& file, SectionNames wanted) {
  DebugSections found;
  for (const Section& section : ReadSections(file)) {
    found.has_wanted |= IsWanted(section, wanted);
    found.has_compressed |= DebugName(section.name) && IsCompressed(section);
  }
  return found;
}

File CopyDebugSections(const File& file, SectionNames wanted) {
  Elf64_Ehdr head{};
  file.ReadAt(0, {reinterpret_cast<char*>(&head), sizeof head});
  if (head.e_ident[EI_CLASS] != ELFCLASS64) Fail("it is not a 64-bit file");
  File copy = UnnamedFileOnDisk();
  copy.Write(BytesIn(std::span(&head, 1)));

  std::vector<Elf64_Shdr> headers(1);
  std::string names(1, '\0');
  for (const Section& section : ReadSections(file)) {
    if (!IsWanted(section, wanted)) continue;
    const uint64_t offset = copy.Size();
    Expand(file, section, copy);
    headers.push_back({.sh_name = static_cast<uint32_t>(names.size()),
                       .sh_type = SHT_PROGBITS,
                       .sh_offset = offset,
                       .sh_size = copy.Size() - offset});
    names += fmt::format(".debug_{}", DebugName(section.name).value_or("")) + '\0';
  }
  const uint64_t names_offset = copy.Size();
  names.resize(names.size() + 16 - ((names_offset + names.size()) % 8));  // Aligns what follows.
  copy.Write(names);
  headers.push_back({.sh_type = SHT_STRTAB, .sh_offset = names_offset, .sh_size = names.size()});

  head.e_phoff = head.e_phnum = 0;
  head.e_shoff = copy.Size();
  head.e_shnum = headers.size();
  head.e_shstrndx = headers.size() - 1;
  copy.Write(BytesIn(std::span(headers)));
  lseek(copy.descriptor(), 0, SEEK_SET);
  copy.Write(BytesIn(std::span(&head, 1)));
  return copy;
}

}  // namespace hookline::stacks
