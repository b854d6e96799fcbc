#pragma once

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "hookline/stacks/code_file.h"
#include "hookline/stacks/stacks.h"

namespace hookline::stacks {

class CodeReader;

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
  struct Job {
    std::shared_ptr<const CodeFile> code;
    uint64_t address = 0;
    format::LocationId id = 0;  // 0 to disassemble.
  };

  void Work(const std::stop_token& stop);
  void Do(const Job& job);
  void NoteFailure(const std::string& message);
  CodeReader& ReaderOf(const std::shared_ptr<const CodeFile>& code);

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<Job> jobs_;
  size_t undone_ = 0;  // Those, and the ones in hand.
  bool is_awaited_ = false;
  Names names_;
  std::map<std::shared_ptr<const CodeFile>, std::unique_ptr<CodeReader>> readers_;
  pid_t tid_ = 0;
  std::jthread thread_;
};

}  // namespace hookline::stacks
