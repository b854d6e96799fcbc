#include "hookline/support/pending_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <thread>
#include <utility>

#include "hookline/support/error.h"

namespace hookline {
namespace {

// While it is held back, a write past the file size limit fails instead of killing the process.
sigset_t FileTooLargeSignal() {
  sigset_t signal;
  sigemptyset(&signal);
  sigaddset(&signal, SIGXFSZ);
  return signal;
}

}  // namespace

PendingFile::PendingFile(std::filesystem::path target, const std::function<void(double)>& progress)
    : target_(std::move(target)),
      path_(target_.parent_path() / ("." + target_.filename().string() + ".importing")) {
  while (!TryToLock()) {
    if (progress) progress(0);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  const sigset_t signal = FileTooLargeSignal();
  pthread_sigmask(SIG_BLOCK, &signal, &original_mask_);
}

PendingFile::~PendingFile() {
  if (!committed_) unlink(path_.c_str());
  close(descriptor_);
  const sigset_t signal = FileTooLargeSignal();
  const timespec no_wait{};
  sigtimedwait(&signal, nullptr, &no_wait);
  pthread_sigmask(SIG_SETMASK, &original_mask_, nullptr);
}

bool PendingFile::TryToLock() {
  descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
  if (descriptor_ < 0) FailWithErrno("cannot create {}", target_.string());
  // A file system without locks reports another error; there, writers do not take turns.
  const bool busy = flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  // The last holder may have renamed or removed the file since it was opened here.
  struct stat opened{};
  struct stat named{};
  if (busy || fstat(descriptor_, &opened) != 0 || lstat(path_.c_str(), &named) != 0 ||
      opened.st_ino != named.st_ino) {
    close(descriptor_);
    return false;
  }
  if (ftruncate(descriptor_, 0) != 0) {
    close(descriptor_);
    Fail("cannot create {}: {} is in the way", target_.string(), path_.string());
  }
  return true;
}

void PendingFile::Commit() {
  // Without the sync, a power cut could leave the new name on half a file.
  if (fdatasync(descriptor_) != 0 || std::rename(path_.c_str(), target_.c_str()) != 0) {
    FailWithErrno("cannot write {}", target_.string());
  }
  committed_ = true;
}

std::filesystem::path ReplaceableTarget(const std::filesystem::path& output,
                                        const std::function<void()>& check) {
  if (!output.has_filename()) Fail("the output '{}' does not name a file", output.string());
  if (std::error_code ignored; !exists(output, ignored)) return output;
  check();
  return is_symlink(output) ? canonical(output) : output;
}

}  // namespace hookline
