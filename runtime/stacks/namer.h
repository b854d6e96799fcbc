#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "hookline/stacks/code_file.h"
#include "hookline/stacks/stacks.h"

namespace hookline::stacks {

// Finds names on a thread of its own, since debug information can take seconds to read and the
// program must not wait for the recorder meanwhile.
class Namer {
 public:
  Namer();
  ~Namer();

  void Name(std::shared_ptr<const CodeFile> code, uint64_t address, format::LocationId id);
  // The function around the address, once.
  void Disassemble(std::shared_ptr<const CodeFile> code, uint64_t address);
  // For a location that needs no looking up.
  void Add(format::Location location);

  Names Take(int64_t patience_ns);

 private:
  class Reader;
  struct Job {
    std::shared_ptr<const CodeFile> code;
    uint64_t address = 0;
    format::LocationId id = 0;  // 0 to disassemble.
  };

  void Work(const std::stop_token& stop);
  void Do(const Job& job);

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Job> jobs_;  // The first stays while it is being done.
  Names names_;
  std::map<std::shared_ptr<const CodeFile>, std::unique_ptr<Reader>> readers_;
  pid_t tid_ = 0;
  std::jthread thread_;
};

}  // namespace hookline::stacks
