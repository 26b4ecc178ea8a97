"""Small steps on Office XML. Names go without their namespace, of which Office has two sets."""

from tilmach_formats.two_pass import Texts
from tilmach_formats.xml_files import Element

_OFF = ("0", "false", "off")


def name_of(element: Element) -> str:
    """Empty for a comment or an instruction."""
    return tag.rpartition("}")[2] if isinstance(tag := element.tag, str) else ""


def namespace_of(element: Element) -> str:
    """With its braces, so that a name can follow."""
    return str(element.tag).partition("}")[0] + "}"


def child_of(element: Element | None, *path: str) -> Element | None:
    for name in path:
        if element is not None:
            element = next(element.iterchildren(f"{{*}}{name}"), None)
    return element


def is_on(value: str | None) -> bool:
    return value is not None and value not in _OFF


def replace_children(parent: Element, old: list[Element], new: list[Element], place: int) -> None:
    """Some of the old children may have moved into the new ones."""
    for child in old:
        if child.getparent() is parent:
            parent.remove(child)
    parent[place:place] = new


def translate_attributes(
    element: Element, texts: Texts, *names: str, longest: int | None = None
) -> None:
    for name in names:
        if value := element.get(name):
            element.set(name, texts.translate(value, longest=longest))
