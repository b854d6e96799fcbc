#include "describe.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string_view>

#include "chain.h"

namespace hookline::vulkan {
namespace {

constexpr size_t kMostElements = 64;
constexpr size_t kMostShownBytes = 256;
constexpr size_t kFullBytes = 16 << 10;  // From here on, no pointer is followed.

uint64_t LoadUnsigned(const Type& type, const void* value) {
  uint64_t number = 0;
  std::memcpy(&number, value, std::min<size_t>(type.bytes, sizeof number));
  return number;
}

int64_t LoadSigned(const Type& type, const void* value) {
  const unsigned spare_bits = 64 - (8 * type.bytes);
  return static_cast<int64_t>(LoadUnsigned(type, value) << spare_bits) >> spare_bits;
}

std::string EnumName(const Type& type, int64_t value) {
  const std::span names = kEnumerants.subspan(type.first, type.count);
  const auto found = std::ranges::find(names, value, &Enumerant::value);
  return found != names.end() ? found->name : std::to_string(value);
}

std::string FlagNames(const Type& type, uint64_t bits) {
  std::string text;
  for (; bits != 0; bits &= bits - 1) {
    text.append(text.empty() ? "" : " | ").append(EnumName(type, bits & -bits));
  }
  return text.empty() ? "0" : text;
}

class JsonWriter {
 public:
  JsonWriter(const Objects& objects, std::span<const void* const> vouched, bool has_outputs)
      : objects_(objects), vouched_(vouched), has_outputs_(has_outputs) {}

  std::string Write(const Type& type, const void* value) && {
    Value(type, value);
    return std::move(json_);
  }

 private:
  void Text(std::string_view text) {
    json_ += '"';
    for (const char c : text) {
      if (c == '"' || c == '\\') json_ += '\\';
      static_cast<uint8_t>(c) < ' ' ? json_ += fmt::format("\\u{:04x}", c) : json_ += c;
    }
    json_ += '"';
  }

  void Address(const void* pointer) {
    pointer != nullptr ? Text(fmt::format("{}", pointer)) : void(json_ += "null");
  }

  void Real(auto number) {
    const std::string text = fmt::format("{}", number);
    std::isfinite(number) ? void(json_ += text) : Text(text);
  }

  void Value(const Type& type, const void* value) {
    switch (type.kind) {
      case Kind::kOpaque:
      case Kind::kChar:
        return Text("?");
      case Kind::kSigned:
        return void(json_ += std::to_string(LoadSigned(type, value)));
      case Kind::kUnsigned:
        return void(json_ += std::to_string(LoadUnsigned(type, value)));
      case Kind::kFloat:
        return type.bytes == sizeof(float) ? Real(Load<float>(value)) : Real(Load<double>(value));
      case Kind::kEnum:
        return Text(EnumName(type, LoadSigned(type, value)));
      case Kind::kFlags:
        return Text(FlagNames(type, LoadUnsigned(type, value)));
      case Kind::kHandle:
        if (Load<uint64_t>(value) == 0) return Address(nullptr);
        return Text(objects_.Describe(static_cast<VkObjectType>(type.tag), Load<uint64_t>(value)));
      case Kind::kStruct:
        return Structure(type, value);
    }
  }

  void Structure(const Type& type, const void* owner) {
    json_ += '{';
    for (const Field& field : FieldsOf(type)) {
      if (field.shape == Shape::kChain && Load<void*>(owner, field.offset) == nullptr) continue;
      json_.append(json_.ends_with('{') ? "\"" : ",\"").append(field.name).append("\":");
      field.shape == Shape::kInline ? Inline(field, static_cast<const char*>(owner) + field.offset)
                                    : Pointer(field, owner);
    }
    json_ += '}';
  }

  void List(size_t count, auto write) {
    json_ += '[';
    size_t i = 0;
    for (; i < std::min(count, kMostElements) && json_.size() < kFullBytes; ++i) {
      if (i != 0) json_ += ',';
      write(i);
    }
    if (i < count) json_ += fmt::format("{}\"… {} more\"", i != 0 ? "," : "", count - i);
    json_ += ']';
  }

  void Inline(const Field& field, const char* value) {
    const Type& type = kTypes[field.type];
    if (type.kind == Kind::kChar) return Text({value, strnlen(value, field.bytes)});
    if (type.kind == Kind::kOpaque || field.bytes == type.bytes) return Value(type, value);
    List(field.bytes / type.bytes, [&](size_t i) { Value(type, value + (i * type.bytes)); });
  }

  [[nodiscard]] bool MayFollow(const Field& field, const void* owner, const void* target) const {
    if (target == nullptr || field.shape == Shape::kAddress || json_.size() >= kFullBytes)
      return false;
    if (field.shape == Shape::kPointer && kTypes[field.type].kind == Kind::kOpaque) return false;
    if (field.is_output && !has_outputs_) return false;
    // By the pointer's own address: a dangling one may equal its valid neighbour.
    return field.is_valid == nullptr || field.is_valid(owner) != 0 ||
           std::ranges::count(vouched_, static_cast<const char*>(owner) + field.offset) != 0;
  }

  void Pointer(const Field& field, const void* owner) {
    const char* target = Load<const char*>(owner, field.offset);
    if (!MayFollow(field, owner, target)) return Address(target);
    const Type& type = kTypes[field.type];
    if (field.shape == Shape::kChain) return Chain(target);
    if (field.shape == Shape::kText) return Text(CutText(target));
    if (field.count == nullptr) return Value(type, target);
    const size_t count = field.count(owner);
    if (field.shape == Shape::kBytes) return Bytes(target, count);
    if (field.shape == Shape::kTexts) {
      return List(count, [&](size_t i) { Text(CutText(Load<char*>(target, i * sizeof(char*)))); });
    }
    const size_t stride = field.stride != nullptr ? field.stride(owner) : type.bytes;
    List(count, [&](size_t i) { Value(type, target + (i * stride)); });
  }

  void Chain(const void* link) {
    const auto base = Load<VkBaseInStructure>(link);
    if (const Type* type = TypeOfStructure(base.sType)) return Structure(*type, link);
    json_ += fmt::format("{{\"sType\":{}", static_cast<int>(base.sType));
    if (base.pNext != nullptr && json_.size() < kFullBytes) {
      json_ += ",\"pNext\":";
      Chain(base.pNext);
    }
    json_ += '}';
  }

  void Bytes(const char* bytes, size_t count) {
    std::string hex;
    for (const uint8_t byte : std::span(bytes, std::min(count, kMostShownBytes))) {
      hex += {"0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
    }
    Text(count > kMostShownBytes ? hex + "…" : hex);
  }

  const Objects& objects_;
  std::span<const void* const> vouched_;
  bool has_outputs_;
  std::string json_;
};

}  // namespace

std::string DescribeStructure(const Objects& objects, const void* structure,
                              std::span<const void* const> vouched) {
  const Type* type = TypeOfStructure(Load<VkStructureType>(structure));
  return type != nullptr ? JsonWriter(objects, vouched, true).Write(*type, structure) : "{}";
}

std::string DescribeArguments(const Objects& objects, const Call& call,
                              std::span<const void* const> vouched) {
  const VkResult status = call.status();
  const bool wrote = status >= VK_SUCCESS && status != VK_NOT_READY && status != VK_TIMEOUT;
  return JsonWriter(objects, vouched, wrote)
      .Write(kTypes[call.info().arguments_type], call.arguments());
}

std::string DescribeResult(const Call& call) {
  const Type& type = kTypes[call.info().result_type];
  if (type.kind == Kind::kOpaque) return "";
  return type.kind == Kind::kEnum ? EnumName(type, call.status()) : std::to_string(call.result());
}

std::string DescribeStage(VkShaderStageFlagBits stage) {
  static const Type& type =
      *std::ranges::find(kTypes, std::string_view("VkShaderStageFlagBits"), &Type::name);
  constexpr std::string_view kPrefix = "VK_SHADER_STAGE_";
  std::string name = EnumName(type, stage);
  if (!name.starts_with(kPrefix)) return name;
  return name.substr(kPrefix.size(), name.find("_BIT") - kPrefix.size());
}

}  // namespace hookline::vulkan
