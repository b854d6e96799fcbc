#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace hookline {

// An open file whose errors name its path. Never inherited by a child process.
class File {
 public:
  static File OpenForReading(const std::filesystem::path& path);
  static File Create(const std::filesystem::path& path);

  static File StandardOutput();
  static File InMemory(const std::string& name);
  // A descriptor below 0 stands for none.
  static File Adopt(std::string name, int descriptor) { return {std::move(name), descriptor}; }

  File(File&& other) noexcept;
  File& operator=(File&&) = delete;
  ~File();

  // Fills `buffer` unless the file ends first; returns the bytes read.
  size_t ReadAt(uint64_t offset, std::span<char> buffer) const;
  void Write(std::string_view bytes) const;
  [[nodiscard]] uint64_t Size() const;
  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  File(const std::filesystem::path& path, int flags, std::string_view verb);
  File(std::string name, int descriptor) : path_(std::move(name)), descriptor_(descriptor) {}

  std::string path_;
  int descriptor_;
};

// Reads to the end, so it also suits pipes and /proc, whose sizes are unknown.
std::string ReadWholeFile(const std::filesystem::path& path);

}  // namespace hookline
