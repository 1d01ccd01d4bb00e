"""`flatleaf train words`: the word lists of `ocr.tiny`."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import typer

from flatleaf_training.synthetic.text import ALPHABET

# Tesseract's names for the languages, and ISO 639-1's.
CODES = {
    "cat": "ca", "ces": "cs", "dan": "da", "deu": "de", "eng": "en", "est": "et", "fra": "fr",
    "hrv": "hr", "ind": "id", "isl": "is", "ita": "it", "lav": "lv", "lit": "lt", "msa": "ms",
    "nor": "no", "pol": "pl", "por": "pt", "ron": "ro", "slk": "sk", "slv": "sl", "spa": "es",
    "swe": "sv",
}  # fmt: skip
_LETTERS = frozenset(filter(str.isalpha, ALPHABET))


def words(
    langdata: Annotated[
        Path, typer.Argument(exists=True, file_okay=False, help="Tesseract's langdata_lstm.")
    ],
    out: Annotated[Path, typer.Option(help="The zip file to write.")],
    count: Annotated[
        int, typer.Option(min=1, help="For each language; English gets more.")
    ] = 20000,
) -> None:
    """Pack each language's commonest words, with which ocr.tiny settles doubtful letters."""
    members = {"LICENSE": (langdata / "LICENSE").read_text(encoding="utf-8")}
    for name, code in CODES.items():
        if (path := langdata / name / f"{name}.wordlist").is_file():
            listed = plain_words(path.read_text(encoding="utf-8").split())
            members[f"{code}.txt"] = "\n".join(listed[: count * (3 if code == "en" else 1)])
    with ZipFile(out, "w") as archive:
        for name, text in members.items():
            archive.writestr(ZipInfo(name), text, ZIP_DEFLATED, 9)
    typer.echo(f"Wrote {len(members) - 1} languages to {out}.")


def plain_words(entries: Iterable[str]) -> list[str]:
    """In their order, in small letters, once each, and less what the reader cannot write."""
    found = (word for entry in entries for word in re.split(r"\W+", entry.lower()))
    return list(dict.fromkeys(word for word in found if word and _LETTERS.issuperset(word)))
