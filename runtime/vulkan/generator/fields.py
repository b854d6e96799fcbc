"""Decides how each member is read, and above all which pointers are safe to follow."""

import re

from .registry import Member, Type


def _of_descriptors(*kinds: str) -> str:
    return " || ".join(f"s.descriptorType == VK_DESCRIPTOR_TYPE_{kind}" for kind in kinds)


# The registry marks a pointer `noautovalidity` if it may dangle. These are the conditions under
# which the specification's text makes one valid. Any other is shown as an address.
VALID_IF = {
    "VkWriteDescriptorSet.pImageInfo": _of_descriptors(
        "SAMPLER", "COMBINED_IMAGE_SAMPLER", "SAMPLED_IMAGE", "STORAGE_IMAGE", "INPUT_ATTACHMENT"
    ),
    "VkWriteDescriptorSet.pBufferInfo": _of_descriptors(
        "UNIFORM_BUFFER", "STORAGE_BUFFER", "UNIFORM_BUFFER_DYNAMIC", "STORAGE_BUFFER_DYNAMIC"
    ),
    "VkWriteDescriptorSet.pTexelBufferView": _of_descriptors(
        "UNIFORM_TEXEL_BUFFER", "STORAGE_TEXEL_BUFFER"
    ),
    "VkDescriptorSetLayoutBinding.pImmutableSamplers": _of_descriptors(
        "SAMPLER", "COMBINED_IMAGE_SAMPLER"
    ),
    "VkBufferCreateInfo.pQueueFamilyIndices": "s.sharingMode == VK_SHARING_MODE_CONCURRENT",
    "VkImageCreateInfo.pQueueFamilyIndices": "s.sharingMode == VK_SHARING_MODE_CONCURRENT",
    "VkSwapchainCreateInfoKHR.pQueueFamilyIndices": (
        "s.imageSharingMode == VK_SHARING_MODE_CONCURRENT"
    ),
    "VkFramebufferCreateInfo.pAttachments": "!(s.flags & VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT)",
    "VkRenderPassBeginInfo.pClearValues": "true",
    "vkCmdBeginTransformFeedbackEXT.pCounterBuffers": "true",
    "vkCmdClearColorImage.pColor": "true",
    "vkCmdDrawMultiEXT.pVertexInfo": "true",
    "vkCmdDrawMultiIndexedEXT.pIndexInfo": "true",
    "vkCmdEndTransformFeedbackEXT.pCounterBuffers": "true",
    "vkFreeCommandBuffers.pCommandBuffers": "true",
    "vkFreeDescriptorSets.pDescriptorSets": "true",
}


def _count(owner: Type, member: Member) -> str | None:
    """C++ for how many elements `s`'s member points to; empty for one; None if that is unknown."""
    siblings = {each.name: each for each in owner.members}
    length = member.attributes.get("len", "").split(",")[0]
    if member.is_array:  # As a parameter, and so a pointer.
        return member.declaration.partition("[")[2].rstrip("]")
    if length in ("", "null-terminated"):
        return ""
    if (name := re.fullmatch(r"(\w+)(->\w+)?", length)) and name[1] in siblings:
        if not siblings[name[1]].pointers:
            return f"s.{length}"
        return f"(s.{name[1]} ? {'' if name[2] else '*'}s.{length} : 0)"
    return None


def _shape(owner: Type, member: Member) -> str:
    is_decayed = member.is_array and owner.category == "arguments"
    if not member.pointers and not is_decayed:
        return "kInline"
    if owner.category == "union" or _count(owner, member) is None:
        return "kAddress"
    if member.name == "pNext":
        return "kChain"
    if member.type == "char" and member.attributes.get("len", "").endswith("null-terminated"):
        return "kText" if member.pointers == 1 else "kTexts"
    if member.pointers > 1:
        return "kAddress"
    if member.type == "void":
        return "kBytes" if member.is_const and "len" in member.attributes else "kAddress"
    return "kPointer"


def _reader(struct: str, expression: str) -> str:
    if not expression:
        return "nullptr"
    if plain := re.fullmatch(r"s\.(\w+)", expression):
        return f"NumberAt<decltype({struct}::{plain[1]}), offsetof({struct}, {plain[1]})>"
    binding = f"[[maybe_unused]] auto& s = *static_cast<const {struct}*>(p);"
    return f"[](const void* p) -> size_t {{ {binding} return {expression}; }}"


def field_row(owner: Type, member: Member, type_index: int) -> str:
    """A `Field` of api_tables.h."""
    struct = f"args::{owner.name}" if owner.category == "arguments" else owner.name
    shape = _shape(owner, member)
    is_followed = shape not in ("kInline", "kAddress", "kChain")
    condition = ""
    if is_followed and "noautovalidity" in member.attributes:
        condition = VALID_IF.get(f"{owner.name}.{member.name}", "false")
    stride = f"s.{member.attributes['stride']}" if "stride" in member.attributes else ""
    is_output = owner.category == "arguments" and member.pointers and not member.is_const
    columns = [
        f'"{member.name}", {type_index}, offsetof({struct}, {member.name})',
        f"sizeof({struct}::{member.name}), Shape::{shape}, {str(bool(is_output)).lower()}",
        _reader(struct, (_count(owner, member) or "") if is_followed else ""),
        _reader(struct, stride),
        {"true": "nullptr", "false": "Never"}.get(condition) or _reader(struct, condition),
    ]
    return f"{{{', '.join(columns)}}}"
