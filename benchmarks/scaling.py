"""How time and memory grow with the number of pages, as a scanned PDF is made searchable.

python benchmarks/scaling.py 100 1000 [--ocrmypdf PROGRAM]
"""

import io
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pikepdf
import typer

from measuring import Command, measure
from staged import dense_text, printed


def scanned_pdf(path: Path, count: int) -> Path:
    """Letters scanned at 150 dpi. Each page has a picture of its own, as in a real scan."""
    pages = []
    for seed in range(10):
        file = io.BytesIO()
        printed(dense_text(seed)[:20], font_size=21).convert("L").save(file, "PDF", resolution=150)
        pages.append(file.getvalue())
    with pikepdf.new() as pdf:
        for number in range(count):
            pdf.pages.extend(pikepdf.open(io.BytesIO(pages[number % len(pages)])).pages)
        pdf.save(path)
    return path


def main(counts: list[int], pipeline: str = "default", ocrmypdf: Path | None = None) -> None:
    print("| Pages | Tool | Seconds | MB |\n|---|---|---|---|")
    with TemporaryDirectory() as folder:
        for count in counts:
            scan = scanned_pdf(Path(folder, f"{count}.pdf"), count)
            ours = "scan", scan, "--pipeline", pipeline, "-o", scan.with_stem(f"{count}-ours")
            commands: dict[str, Command] = {pipeline: [sys.executable, "-m", "flatleaf", *ours]}
            if ocrmypdf:
                commands["OCRmyPDF"] = [ocrmypdf, scan, scan.with_stem(f"{count}-theirs")]
            for tool, command in commands.items():
                cost = measure(command)
                print(f"| {count} | {tool} | {cost.seconds:.1f} | {cost.megabytes:.0f} |")


if __name__ == "__main__":
    typer.run(main)
