"""Usage: python3 -m generator VK_XML VULKAN_CORE_H OUTPUT_FOLDER"""

import re
import sys
from pathlib import Path

from .fields import field_row
from .registry import Command, Registry, Type

LEVELS = {
    "VkInstance": "kInstance",
    "VkPhysicalDevice": "kInstance",
    "VkDevice": "kDevice",
    "VkQueue": "kQueue",
    "VkCommandBuffer": "kCommandBuffer",
}
KINDS = {"struct": "kStruct", "union": "kStruct", "arguments": "kStruct"}
KINDS |= {"handle": "kHandle", "enum": "kEnum", "bitmask": "kFlags"}
SCALARS = {
    r"char": "kChar",
    r"float|double": "kFloat",
    r"int(\d+_t)?": "kSigned",
    r"uint\d+_t|size_t|VkBool32|VkSampleMask|VkDevice(Size|Address)": "kUnsigned",
}
ROLES = {
    r".*Label.*": "kOther",
    r"vkCmdDraw.*": "kDraw",
    r"vkCmd(Dispatch|TraceRays).*": "kDispatch",
    r"vkCmdPipelineBarrier.*": "kBarrier",
}
EFFECTS = {r"vkCmdEndRendering2.*": "vkCmdEndRendering"}


def first_match(patterns: dict[str, str], name: str) -> str | None:
    return next((value for key, value in patterns.items() if re.fullmatch(key, name)), None)


def header(commands: list[Command]) -> str:
    lines = ["#pragma once", "#include <vulkan/vulkan_core.h>", "namespace hookline::vulkan {"]
    lines += ["enum class Command : uint16_t {", *(f"{each.name}," for each in commands), "};"]
    lines += ["struct Functions {", *(f"PFN_{each.name} {each.name};" for each in commands), "};"]
    lines.append("namespace args {")
    for each in commands:
        if each.name == each.canonical:
            members = (re.sub(r"(\w+)\[.*", r"* \1", p.declaration) for p in each.parameters)
            lines.append(f"struct {each.name} {{ {'; '.join(members)}; }};")
    return "\n".join([*lines, "}", "}", ""])


def entry_point(command: Command) -> str:
    names = [each.name for each in command.parameters]
    declarations = ", ".join(each.declaration for each in command.parameters)
    code = (
        f"{command.result} Enter_{command.name}({declarations}) {{\n"
        f"  args::{command.canonical} a = {{{', '.join(names)}}};\n"
        f"  return ({command.result})Intercept(Command::{command.name}, &a);\n}}\n"
    )
    if command.name != command.canonical:
        return code
    call = f"((PFN_{command.name})next)({', '.join('a.' + name for name in names)})"
    return code + (
        f"uint64_t Invoke_{command.name}(PFN_vkVoidFunction next, const void* p) {{\n"
        f"  auto& a = *static_cast<const args::{command.name}*>(p);\n"
        f"  return {f'{call}, 0' if command.result == 'void' else call};\n}}\n"
    )


def table(name: str, row_type: str, rows: list[str]) -> str:
    return (
        f"static const {row_type} k{name}Rows[] = {{\n" + ",\n".join(rows) + "};\n"
        f"const std::span<const {row_type}> k{name} = k{name}Rows;\n"
    )


def source(registry: Registry, commands: list[Command]) -> str:
    known = [each for name, each in registry.types.items() if name == each.name]
    known = [each for each in known if each.category in KINDS or first_match(SCALARS, each.name)]
    known += [Type(c.name, "arguments", c.parameters) for c in commands if c.name == c.canonical]
    index = {each.name: i + 1 for i, each in enumerate(known)}
    index |= {name: index.get(each.name, 0) for name, each in registry.types.items()}

    types, fields, enumerants = ['{"", Kind::kOpaque}'], list[str](), list[str]()
    for each in known:
        kind = KINDS.get(each.category) or first_match(SCALARS, each.name)
        rows = fields if kind == "kStruct" else enumerants
        first = len(rows)
        rows += [field_row(each, member, index.get(member.type, 0)) for member in each.members]
        rows += [f'{{"{name}", (int64_t){name}}}' for name in each.enumerants]
        spelling = f"args::{each.name}" if each.category == "arguments" else each.name
        extent = f"sizeof({spelling}), {first}, {len(rows) - first}"
        types.append(f'{{"{each.name}", Kind::{kind}, {extent}, {each.tag}}}')

    def command_row(each: Command) -> str:
        role = first_match(ROLES, each.name) or ("kState" if each.tasks == "state" else "kWork")
        effect = first_match(EFFECTS, each.name) or each.canonical
        return (
            f'{{"{each.name}", Command::{each.canonical}, Command::{effect},'
            f" Level::{LEVELS[each.parameters[0].type]},"
            f" Role::{role}, {index[each.canonical]}, {index.get(each.result, 0)},"
            f" (PFN_vkVoidFunction)Enter_{each.name}, Invoke_{each.canonical}}}"
        )

    return (
        '#include "api_tables.h"\nnamespace hookline::vulkan {\nnamespace {\n'
        + "".join(map(entry_point, commands))
        + "}\n"
        + table("Types", "Type", types)
        + table("Fields", "Field", fields)
        + table("Enumerants", "Enumerant", enumerants)
        + table("Commands", "CommandInfo", list(map(command_row, commands)))
        + "}\n"
    )


def main() -> None:
    xml, core_header, folder = map(Path, sys.argv[1:])
    registry = Registry(xml, core_header)
    commands = [
        each
        for each in registry.commands
        if each.parameters[0].type in LEVELS and not each.name.endswith("ProcAddr")
    ]
    folder.mkdir(exist_ok=True)
    (folder / "vulkan_api.h").write_text(header(commands))
    (folder / "vulkan_api.cpp").write_text(source(registry, commands))


main()
