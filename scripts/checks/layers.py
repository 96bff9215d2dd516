"""Fails if a layer of src/ imports from a later one, or the files of a folder import each other in a circle.

docs/architecture.md explains the layers.
"""

import graphlib
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

SOURCE = Path(__file__).parents[2] / "src"
LAYERS = ["explanation", "error", "warning", "progress", "numeric", "selection", "models", "annotation", "audio"]
LAYERS += ["frontend", "speakers", "diarizer", "page", "tasks", "cli", "main"]
# The names from the crate's root down to a module or an item.
Names = tuple[str, ...]


def code(text: str) -> str:
    """Without tests, strings and comments, whose links may point anywhere."""
    text = re.split(r"#\[cfg\((?:all\()?test\b.*\n\s*mod tests \{", text)[0]
    return re.sub(r"""'\\?"'|r#".*?"#|"(?:\\.|[^"\\])*"|//[^\n]*""", "", text, flags=re.S)


def branches(tokens: Iterator[str], stem: Names = ()) -> Iterator[Names]:
    """Each path of a tree such as `a::{b, c::d}`."""
    path = stem
    for token in tokens:
        if token == "{":
            yield from branches(tokens, path)
            path = ()
        elif token in ",}":
            yield from [path] * (len(path) > len(stem))
            if token == "}":
                return
            path = stem
        elif token != "self":
            path += (token,)
    yield from [path] * bool(path)


class Crate:
    def __init__(self, files: dict[Path, str]) -> None:
        self.modules = {
            tuple(name for name in path.with_suffix("").parts if name not in ("mod", "lib")): code(text)
            for path, text in files.items()
            if path.stem not in ("tests", "testing")
        }
        self.imported = {(*own, path[-1]): path for own in self.modules for path in self.used(own)}

    def absolute(self, module: Names, path: Names) -> Names:
        """Empty for another crate's."""
        if path[0] == "crate":
            return path[1:]
        up = path.count("super")
        return module[: len(module) - up] + path[up:] if up or (*module, path[0]) in self.modules else ()

    def used(self, module: Names, exports: bool = True) -> Iterator[Names]:
        for visibility, tree in re.findall(r"(pub\S* )?\buse ([^;]+);", self.modules[module]):
            if exports or not visibility:
                paths = branches(iter(re.findall(r"\w+|[{},*]", re.sub(r" as \w+", "", tree))))
                yield from filter(None, (self.absolute(module, path) for path in paths))

    def named(self, module: Names) -> Iterator[Names]:
        """What its own code names. An export is only a way through."""
        yield from self.used(module, exports=False)
        body = re.sub(r"\buse [^;]+;", "", self.modules[module])
        paths = (tuple(path.split("::")) for path in re.findall(r"(?<![:\w])\w+(?:::\w+)+", body))
        yield from filter(None, (self.absolute(module, path) for path in paths))
        words = set(re.findall(r"\w+", body)) if module else set()
        yield from (path for path in self.used(module) if path[-1] in words)

    def home(self, path: Names) -> Names:
        """The module that defines an item."""
        depth = max(depth for depth in range(len(path) + 1) if path[:depth] in self.modules)
        source = self.imported.get(path[: depth + 1]) if depth < len(path) else None
        return self.home(source + path[depth + 1 :]) if source and source != path[: depth + 1] else path[:depth]

    def faults(self) -> Iterator[str]:
        public = set(re.findall(r"pub mod (\w+)", self.modules[()])) | {path[-1] for path in self.used(())}
        folders: dict[Names, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        for module, text in self.modules.items():
            name = "::".join(module)
            if "#[path" in text:
                yield f"{name}: #[path] hides the layer of a module; move the file"
            if module and module[0] not in LAYERS:
                yield f"{name}: {module[0]} is no layer; move it into one"
            for path in set(self.named(module)) if module and module[0] in LAYERS else ():
                home = self.home(path)
                if path[0] == "testing":
                    continue
                if not home or home[0] not in LAYERS[: LAYERS.index(module[0]) + 1]:
                    yield f"{name} uses {'::'.join(path)}, which is not from a layer before it"
                elif module[0] == "cli" and path[0] not in public:
                    yield f"{name} uses {'::'.join(path)}, which is not public"
                elif home != module and home[0] == module[0]:
                    shared = next(i for i in range(99) if module[i : i + 1] != home[i : i + 1])
                    user, used = ((*own, "mod")[shared] for own in (module, home))
                    folders[module[:shared]][user].add(used)
        for folder, graph in folders.items():
            try:
                graphlib.TopologicalSorter(graph).prepare()
            except graphlib.CycleError as error:
                yield f"{'/'.join(folder)} has a cycle: {' uses '.join(reversed(error.args[1]))}"


def main() -> None:
    files = {path.relative_to(SOURCE): path.read_text(encoding="utf-8") for path in sorted(SOURCE.rglob("*.rs"))}
    if found := list(Crate(files).faults()):
        sys.exit("\n".join(found))
    for path, planted in [
        ("audio/time.rs", "use crate::frontend::Recording;"),
        ("audio/time.rs", "use crate::{error::{Error, Result}, Diarizer};"),
        ("audio/time.rs", "use crate::*;"),
        ("audio/time.rs", "fn f() { super::super::speakers::turns::fill() }"),
        ("audio/time.rs", "use super::Reader;"),
        ("cli/meter.rs", "use crate::frontend::Summary;"),
    ]:
        if len(list(Crate(files | {Path(path): planted}).faults())) != 1:
            sys.exit(f"The check itself is broken: it does not find the one fault in `{planted}`.")
    print(f"The {len(files)} files of src/ keep to their layers, and no folder has a cycle.")


if __name__ == "__main__":
    main()
