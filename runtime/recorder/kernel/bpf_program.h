#pragma once

#include <algorithm>
#include <cstring>
#include <deque>
#include <functional>
#include <memory>
#include <string_view>

struct bpf_object;
struct ring_buffer;

namespace hookline::recorder {

// A NAME.bpf.c in the kernel. It has a ring `events`, and one global variable that starts with the
// inode of the recorder's pid namespace.
class BpfProgram {
 public:
  // `prepare` comes before the load. Throws `Error`, whose text is the cause alone.
  template <typename Event>
  BpfProgram(std::string_view object, std::deque<Event>& events,
             const std::function<void(bpf_object*)>& prepare = {})
      : BpfProgram(object, &events, Keep<Event>, prepare) {}

  // Adds to the events, and returns how many.
  int Read();

  template <typename Shared>
  [[nodiscard]] Shared& shared() const {
    return *static_cast<Shared*>(shared_.get());
  }
  [[nodiscard]] int MapDescriptor(const char* name) const;
  [[nodiscard]] bpf_object* object() const { return object_.get(); }

 private:
  BpfProgram(std::string_view object, void* events, int (*keep)(void*, void*, size_t),
             const std::function<void(bpf_object*)>& prepare);

  template <typename Event>
  static int Keep(void* events, void* data, size_t size) {
    Event& event = static_cast<std::deque<Event>*>(events)->emplace_back();
    std::memcpy(&event, data, std::min(size, sizeof event));
    return 0;
  }

  std::shared_ptr<bpf_object> object_;
  std::shared_ptr<void> shared_;
  std::shared_ptr<ring_buffer> ring_;
};

// Throws as the constructor does.
void RequireOfBpf(bool succeeded);

}  // namespace hookline::recorder
