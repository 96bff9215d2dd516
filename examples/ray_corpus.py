"""Diarizes a corpus on Ray Data, from files to Parquet. It needs whospoke and `ray[data]`.

    python ray_corpus.py FOLDER_OR_FILE... -o OUTPUT

It joins the cluster that RAY_ADDRESS names or that runs on this machine, and otherwise starts one here. Every machine
needs whospoke, and must see the inputs and the output under the same paths.
"""

import argparse
import warnings
from pathlib import Path
from typing import Any

import pyarrow as pa
import ray

import whospoke

EXTENSIONS = {".aac", ".flac", ".m4a", ".mkv", ".mov", ".mp3", ".mp4", ".ogg", ".opus", ".wav", ".webm"}
TURN = pa.struct({"start": pa.float64(), "end": pa.float64(), "speaker": pa.string(), "confidence": pa.float64()})
# It is stated, since a part that has only bad files, or none, would not show every column's type.
SCHEMA = pa.schema(
    {
        "path": pa.string(),
        "duration": pa.float64(),
        "speakers": pa.int64(),
        "turns": pa.list_(TURN),
        "warnings": pa.list_(pa.string()),
        "error": pa.string(),
    }
)
# A worker that is lost costs the files of one part, which Ray runs again.
FILES_PER_PART = 8


def row(path: str) -> dict[str, Any]:
    try:
        # Ray gives each task one core, and the warnings go into the row.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", whospoke.WhospokeWarning)
            found = whospoke.diarize(path, jobs=1)
    except (OSError, whospoke.InputError) as error:
        return {"path": path, "error": str(error)}
    turns = [vars(turn) for turn in found.turns]
    return vars(found) | {"path": path, "speakers": found.speakers, "turns": turns}


def rows(batch: pa.Table) -> pa.Table:
    return pa.Table.from_pylist([row(path) for path in batch["path"].to_pylist()], SCHEMA)


def files(root: Path) -> list[Path]:
    found = (path for path in root.rglob("[!.]*") if path.suffix.lower() in EXTENSIONS and not path.is_dir())
    return sorted(found) if root.is_dir() else [root]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("inputs", type=Path, nargs="+")
    parser.add_argument("-o", "--output", type=Path, required=True, help="a new folder")
    arguments = parser.parse_args()
    paths = [{"path": str(path.absolute())} for root in arguments.inputs for path in files(root)]
    if not paths:
        parser.error("the inputs hold no audio; check their paths")
    if arguments.output.is_file() or any(arguments.output.glob("*")):
        parser.error(f"{arguments.output} is not empty; name a new folder")
    ray.init()
    parts = max(len(paths) // FILES_PER_PART, min(len(paths), 4 * int(ray.cluster_resources().get("CPU", 1))))
    corpus = ray.data.from_items(paths, override_num_blocks=parts)
    corpus.map_batches(rows, batch_size=None, batch_format="pyarrow").write_parquet(str(arguments.output.absolute()))


if __name__ == "__main__":
    main()
