#include "hookline/support/file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <utility>

#include "hookline/support/error.h"

namespace hookline {

File::File(const std::filesystem::path& path, int flags, std::string_view verb)
    : path_(path.string()), descriptor_(open(path.c_str(), flags | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) FailWithErrno("cannot {} {}", verb, path_);
}

File File::OpenForReading(const std::filesystem::path& path) { return {path, O_RDONLY, "open"}; }

File File::Create(const std::filesystem::path& path) {
  return {path, O_WRONLY | O_CREAT | O_TRUNC, "create"};
}

File File::StandardOutput() {
  return {"standard output", fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)};
}

File File::InMemory(const std::string& name) {
  File file(name, memfd_create(name.c_str(), MFD_CLOEXEC));
  if (file.descriptor_ < 0) FailWithErrno("cannot make room for {}", name);
  return file;
}

File::File(File&& other) noexcept
    : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

size_t File::ReadAt(uint64_t offset, std::span<char> buffer) const {
  size_t done = 0;
  while (done < buffer.size()) {
    const ssize_t count = TEMP_FAILURE_RETRY(
        pread(descriptor_, &buffer[done], buffer.size() - done, static_cast<off_t>(offset + done)));
    if (count < 0) FailWithErrno("cannot read {}", path_);
    if (count == 0) break;
    done += count;
  }
  return done;
}

void File::Write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(descriptor_, bytes.data(), bytes.size()));
    if (count < 0) FailWithErrno("cannot write {}", path_);
    bytes.remove_prefix(count);
  }
}

uint64_t File::Size() const {
  struct stat status{};
  if (fstat(descriptor_, &status) != 0) FailWithErrno("cannot read {}", path_);
  return status.st_size;
}

std::string ReadWholeFile(const std::filesystem::path& path) {
  const File file = File::OpenForReading(path);
  std::string text;
  std::array<char, 16384> buffer{};
  while (const ssize_t count =
             TEMP_FAILURE_RETRY(read(file.descriptor(), buffer.data(), buffer.size()))) {
    if (count < 0) FailWithErrno("cannot read {}", file.path());
    text.append(buffer.data(), count);
  }
  return text;
}

}  // namespace hookline
