#pragma once

// Vulkan's commands and types as data. generator/ fills the tables from the registry.

#include <vulkan_api.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace hookline::vulkan {

enum class Kind : uint8_t {
  kOpaque,
  kChar,
  kSigned,
  kUnsigned,
  kFloat,
  kEnum,
  kFlags,
  kHandle,
  kStruct,  // Or a union, or a command's arguments.
};

struct Type {
  const char* name;
  Kind kind;
  uint32_t bytes;
  uint32_t first;  // Of its fields, or of its enumerants.
  uint32_t count;
  int32_t tag;  // A structure's `sType`, or a handle's `VkObjectType`.
};

enum class Shape : uint8_t { kInline, kAddress, kPointer, kChain, kText, kTexts, kBytes };

// Reads a number from the structure that a field is in.
using Reader = size_t (*)(const void* owner);

struct Field {
  const char* name;
  uint16_t type;
  uint16_t offset;
  uint16_t bytes;
  Shape shape;
  bool is_output;
  Reader count;     // Null if it points to one.
  Reader stride;    // Null if they lie side by side.
  Reader is_valid;  // Null if it may always be followed.
};

struct Enumerant {
  const char* name;
  int64_t value;
};

enum class Level : uint8_t { kInstance, kDevice, kQueue, kCommandBuffer };

// Of a command in a command buffer. From `kWork` on, it gives the GPU something to do.
enum class Role : uint8_t { kOther, kState, kWork, kDraw, kDispatch, kBarrier };

struct CommandInfo {
  const char* name;
  Command canonical;  // Differs for an alias.
  Command effect;     // The older command whose effect on a command buffer it shares.
  Level level;
  Role role;
  uint16_t arguments_type;
  uint16_t result_type;
  PFN_vkVoidFunction entry;
  uint64_t (*invoke)(PFN_vkVoidFunction next, const void* arguments);
};

extern const std::span<const Type> kTypes;
extern const std::span<const Field> kFields;
extern const std::span<const Enumerant> kEnumerants;
extern const std::span<const CommandInfo> kCommands;  // In order of name, as `Command`.

// What every entry point calls.
uint64_t Intercept(Command command, const void* arguments);

template <typename T>
T Load(const void* base, size_t offset = 0) {
  T value;
  std::memcpy(static_cast<void*>(&value), static_cast<const char*>(base) + offset, sizeof(T));
  return value;
}

template <typename Number, size_t kOffset>
size_t NumberAt(const void* owner) {
  return Load<Number>(owner, kOffset);
}

inline size_t Never(const void* /*owner*/) { return 0; }

inline std::span<const Field> FieldsOf(const Type& type) {
  return kFields.subspan(type.first, type.count);
}

}  // namespace hookline::vulkan
