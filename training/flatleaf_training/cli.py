"""`flatleaf train`. Commands import JAX only when they run, so that listing them stays quick."""

import typer

from flatleaf_training.characters.command import characters
from flatleaf_training.curate.command import curate
from flatleaf_training.detectors.command import detector
from flatleaf_training.finder import command as finder
from flatleaf_training.glance.command import glance
from flatleaf_training.lines.command import lines
from flatleaf_training.reader.command import reader, reader_lines
from flatleaf_training.words import words

app = typer.Typer(help="Train flatleaf's networks.", no_args_is_help=True)

FINDER = finder.finder, finder.scenes, finder.sweep, curate
READER = reader, reader_lines, words

for command in *FINDER, lines, *READER, detector, characters, glance:
    app.command()(command)
