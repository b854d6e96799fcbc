#include "dispatch.h"

#include <unistd.h>

#include <cstdlib>
#include <map>
#include <shared_mutex>

#include "channel.h"
#include "command_buffer.h"
#include "describe.h"
#include "frame_capture.h"

namespace hookline::vulkan {
namespace {

// The loader begins each dispatchable object with a pointer, which children share with a parent.
template <typename State>
class StateMap {
 public:
  static StateMap& Get() {
    static auto* map = new StateMap;
    return *map;
  }

  State& Of(void* handle) {
    const std::shared_lock lock(mutex_);
    return *states_.at(Load<void*>(handle));
  }
  void Add(std::unique_ptr<State> state) {
    const std::lock_guard lock(mutex_);
    void* key = Load<void*>(state->handle);
    states_[key] = std::move(state);
  }
  std::unique_ptr<State> Take(void* handle) {
    const std::lock_guard lock(mutex_);
    return std::move(states_.extract(Load<void*>(handle)).mapped());
  }
  void ForEach(auto visit) {
    const std::shared_lock lock(mutex_);
    for (const auto& [key, state] : states_) visit(*state);
  }

 private:
  std::shared_mutex mutex_;
  std::map<void*, std::unique_ptr<State>> states_;
};

// Not in a forked child, which has none of the layer's threads. If the main thread exits, its
// thread-locals go before every handler and static.
template <void (*kAction)()>
void AtExit() {
  static pid_t owner = getpid();
  static constexpr auto kInOwner = [] {
    if (getpid() == owner) kAction();
  };
  std::atexit(kInOwner);
  if (gettid() != owner) return;
  thread_local const struct Guard {
    ~Guard() { kInOwner(); }
  } guard;
}

void AbandonFrame() { FrameCapture::Get().Abandon(); }

// Many programs never destroy theirs.
void FinishDevices() {
  StateMap<Device>::Get().ForEach([](Device& device) { device.Finish(); });
}

// Passes a call on, and adds it to a frame that is being captured.
void Capturing(Call& call, auto pass_on, auto describe) {
  FrameCapture& capture = FrameCapture::Get();
  const bool is_captured = capture.is_active();
  if (is_captured) call.StartTiming();
  pass_on();
  if (is_captured) capture.Add(call, describe());
}

uint64_t InterceptForInstance(Command command, const void* arguments) {
  void* handle = Load<void*>(arguments);
  const std::unique_ptr doomed =
      command == Command::vkDestroyInstance ? StateMap<Instance>::Get().Take(handle) : nullptr;
  Call call(command, arguments, (doomed != nullptr ? *doomed : InstanceOf(handle)).vk);
  Capturing(call, [&] { call.Forward(); }, [&] { return DescribeArguments(Objects(), call); });
  return call.result();
}

uint64_t DestroyDevice(const void* arguments) {
  std::unique_ptr device = StateMap<Device>::Get().Take(Load<void*>(arguments));
  Call call(Command::vkDestroyDevice, arguments, device->vk);
  device.reset();
  call.Forward();
  return 0;
}

uint64_t InterceptForDevice(Command command, const void* arguments) {
  Device& device = DeviceOf(Load<void*>(arguments));
  Call call(command, arguments, device.vk);
  const std::vector doomed = device.objects.Doomed(call);
  Capturing(
      call, [&] { WithZone(call, [&] { device.Route(call); }); },
      [&] { return DescribeArguments(device.objects, call); });
  device.objects.Forget(doomed);
  FrameCapture::Get().After(call);
  return call.result();
}

}  // namespace

Instance& InstanceOf(void* handle) { return StateMap<Instance>::Get().Of(handle); }
Device& DeviceOf(void* handle) { return StateMap<Device>::Get().Of(handle); }

void Register(std::unique_ptr<Instance> instance) {
  StateMap<Instance>::Get().Add(std::move(instance));
  AtExit<AbandonFrame>();
}

void Register(std::unique_ptr<Device> device) {
  StateMap<Device>::Get().Add(std::move(device));
  FinishDevicesAtExit();
}

void FinishDevicesAtExit() { AtExit<FinishDevices>(); }

Functions LoadFunctions(const std::function<PFN_vkVoidFunction(const CommandInfo&)>& find) {
  std::vector<PFN_vkVoidFunction> addresses(kCommands.size());
  std::ranges::transform(kCommands, addresses.begin(), find);
  return Load<Functions>(static_cast<const void*>(addresses.data()));
}

uint64_t Intercept(Command command, const void* arguments) {
  void* handle = Load<void*>(arguments);
  if (handle == nullptr) return 0;  // It is legal to destroy nothing.
  const Level level = kCommands[static_cast<size_t>(command)].level;
  if (level == Level::kInstance) return InterceptForInstance(command, arguments);
  if (command == Command::vkDestroyDevice) return DestroyDevice(arguments);
  CommandBuffer* buffer = level == Level::kCommandBuffer
                              ? CommandBuffer::Find(static_cast<VkCommandBuffer>(handle))
                              : nullptr;
  if (buffer == nullptr) return InterceptForDevice(command, arguments);
  Call call(command, arguments, buffer->device().vk);
  Capturing(call, [&] { buffer->Route(call); }, [&] { return buffer->DescribeArguments(call); });
  return call.result();
}

}  // namespace hookline::vulkan
