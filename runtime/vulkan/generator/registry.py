"""Reads the Vulkan registry, keeping what vulkan_core.h declares."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element


@dataclass
class Member:
    """A structure's member or a command's parameter."""

    name: str
    type: str
    declaration: str
    attributes: dict[str, str]

    @property
    def pointers(self) -> int:
        return self.declaration.count("*")

    @property
    def is_array(self) -> bool:
        return "[" in self.declaration

    @property
    def is_const(self) -> bool:
        return self.declaration.startswith("const")


@dataclass
class Type:
    name: str
    category: str
    members: list[Member] = field(default_factory=list)
    tag: str = "0"  # A structure's sType, or a handle's VkObjectType.
    enumerants: list[str] = field(default_factory=list)


@dataclass
class Command:
    name: str
    canonical: str  # Differs for an alias.
    result: str
    parameters: list[Member]
    tasks: str


def _wanted(elements: list[Element]) -> list[Element]:
    return [each for each in elements if "vulkan" in each.get("api", "vulkan").split(",")]


def _members(parent: Element, tag: str) -> list[Member]:
    members = []
    for each in _wanted(parent.findall(tag)):
        parts = (
            (child.text or "") * (child.tag != "comment") + (child.tail or "") for child in each
        )
        declaration = " ".join(((each.text or "") + "".join(parts)).split())
        if ":" not in declaration:  # A bit field has no offset.
            names = each.findtext("name", ""), each.findtext("type", "")
            members.append(Member(*names, declaration, each.attrib))
    return members


class Registry:
    def __init__(self, xml: Path, header: Path) -> None:
        self._root = ElementTree.parse(xml).getroot()
        text = re.sub(r"(?s)#ifdef VK_ENABLE_BETA_EXTENSIONS.*?#endif", "", header.read_text())
        self._declared = set(re.findall(r"\w+", text))
        self._enumerants = self._read_enumerants()
        self.types = self._read_types()
        self.commands = self._read_commands()

    def _read_enumerants(self) -> dict[str, list[str]]:
        pairs = [(g.get("name"), e) for g in self._root.findall("enums") for e in g.findall("enum")]
        pairs += [(each.get("extends"), each) for each in self._root.iterfind(".//require/enum")]
        groups: dict[str, dict[str, None]] = {}
        for group, each in pairs:
            name = each.get("name", "")
            if group and name in self._declared and not {"alias", "protect"} & set(each.attrib):
                groups.setdefault(group, {})[name] = None
        return {group: list(names) for group, names in groups.items()}

    def _read_types(self) -> dict[str, Type]:
        types: dict[str, Type] = {}
        aliases: dict[str, str] = {}
        for each in _wanted(self._root.findall("types/type")):
            name = each.get("name") or each.findtext("name", "")
            if name not in self._declared:
                continue
            if alias := each.get("alias"):
                aliases[name] = alias
                continue
            members = _members(each, "member")
            tags = [member.attributes.get("values") for member in members[:1]]
            tag = each.get("objtypeenum") or next(filter(None, tags), "0")
            tag = tag if tag in self._declared else "0"
            group = each.get("bitvalues") or each.get("requires") or name
            enumerants = self._enumerants.get(group, [])
            types[name] = Type(name, each.get("category", ""), members, tag, enumerants)
        return types | {name: types[to] for name, to in aliases.items() if to in types}

    def _read_commands(self) -> list[Command]:
        elements = _wanted(self._root.findall("commands/command"))
        by_name = {each.get("name") or each.findtext("proto/name", ""): each for each in elements}
        commands = []
        for name, each in by_name.items():
            canonical = each.get("alias", name)
            source = by_name[canonical]
            if {f"PFN_{name}", f"PFN_{canonical}"} <= self._declared:
                result, tasks = source.findtext("proto/type", ""), source.get("tasks", "action")
                commands.append(Command(name, canonical, result, _members(source, "param"), tasks))
        return sorted(commands, key=lambda command: command.name)
