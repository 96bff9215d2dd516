"""Fails if a layer of src/ imports from a later one. docs/architecture.md explains the layers."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

SOURCE = Path(__file__).parent.parent / "src"
LAYERS = ["error", "progress", "numeric", "selection", "models", "annotation", "audio", "frontend", "speakers"]
LAYERS += ["diarizer", "cli"]
# The root, and what the unit tests share, may use every layer.
EXEMPT = {"lib", "testing"}


def code(text: str) -> str:
    """Without strings and comments, whose links may point anywhere, but with the lines where they were."""
    return re.sub(r"""'\\?"'|"(?:\\.|[^"\\])*"|//[^\n]*""", lambda found: "\n" * found[0].count("\n"), text, flags=re.S)


def heads(path: str) -> list[str]:
    """The first name of each branch of the path that `path` starts with, such as `{a::{b, c}, d}`."""
    depth, names, starts = 0, [], True
    for token in re.finditer(r"\w+|\S", path):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if starts and token[0] not in "{}":
            names.append(token[0])
        starts = depth == 1 and token[0] in "{,"
        if depth == 0:
            break
    return names


def imports(text: str, depth: int) -> Iterator[tuple[int, str]]:
    """The names that a module this deep takes from the crate's root, each with its line."""
    tests = text.find("mod tests {")
    for found in re.finditer(r"\bcrate::|\b(?:super::)+", text):
        if found[0] == "crate::" or found[0].count("super") == depth + (0 <= tests < found.start()):
            yield from ((text.count("\n", 0, found.start()) + 1, name) for name in heads(text[found.end() :]))


def faults(files: dict[Path, str]) -> Iterator[str]:
    """Takes each file's path under src/, and its text."""
    homes = {layer: layer for layer in LAYERS}
    for layer, names in re.findall(r"pub use (\w+)::([^;]+);", code(files[Path("lib.rs")])):
        homes |= dict.fromkeys(re.findall(r"\b[A-Z]\w*", names), layer)
    for path, text in files.items():
        layer, depth = Path(path.parts[0]).stem, len(path.parts) - (path.name == "mod.rs")
        if re.search(r"#\[path\b", code(text)):
            yield f"src/{path}: #[path] hides the layer of a module; move the file"
        if layer not in LAYERS and layer not in EXEMPT:
            yield f"src/{path}: {layer} is no layer; move it into one"
        # The binary is a crate of its own, so the compiler keeps it to the public API.
        elif layer in LAYERS[:-1]:
            allowed = LAYERS[: LAYERS.index(layer) + 1]
            for line, name in imports(code(text), depth):
                if name != "testing" and homes.get(name) not in allowed:
                    yield f"src/{path}:{line}: {layer} uses {name}, which is not from a layer before it"


def main() -> None:
    files = {path.relative_to(SOURCE): path.read_text(encoding="utf-8") for path in sorted(SOURCE.rglob("*.rs"))}
    if found := list(faults(files)):
        sys.exit("\n".join(found))
    for planted in (
        "use crate::frontend::Recording;",
        "use crate::{error::{Error, Result}, Diarizer};",
        "use crate::*;",
        "fn f() { super::super::speakers::turns::fill() }",
    ):
        if len(list(faults({Path("lib.rs"): files[Path("lib.rs")], Path("audio/planted.rs"): planted}))) != 1:
            sys.exit(f"The check itself is broken: it does not find the one fault in `{planted}`.")
    print(f"The {len(files)} files of src/ keep to their layers.")


if __name__ == "__main__":
    main()
