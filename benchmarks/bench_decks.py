"""A generated deck of 200 slides and 100 MB, in a running server, beside python-pptx in a running Python. A save writes
the deck and a backup of that version, so it stands beside two synced copies; the first is not timed. A slide's picture
is timed from spawn for both programs, on the deck of `examples/deck.json`. Medians of 5, and of 31 in turns for reading.
"""

import json
import os
import random
import shutil
from pathlib import Path

import pptx
from PIL import Image

from benchmarks.harness import REPOSITORY, Bench, in_turns_ms, median_ms

SLIDES = 200


def copy_and_sync_twice(source: Path) -> None:
    for name in ("copy.pptx", "backup.pptx"):
        with open(shutil.copy(source, source.with_name("copy.tmp")), "rb") as copy:
            os.fsync(copy.fileno())
        source.with_name("copy.tmp").replace(source.with_name(name))


def all_text(path: Path) -> list[str]:
    slides = pptx.Presentation(str(path)).slides
    return [shape.text_frame.text for slide in slides for shape in slide.shapes if shape.has_text_frame]


def run(bench: Bench) -> None:
    deck, slides = bench.folder / "large.pptx", []
    for number in range(SLIDES):
        Image.frombytes("RGB", (410, 410), random.Random(number).randbytes(3 * 410 * 410)).save(
            bench.folder / f"{number}.png"
        )
        bullets = [f"Point {index} of slide {number}" for index in range(6)]
        slides.append({"title": f"Slide {number}", "bullets": bullets, "picture": f"{number}.png", "notes": "Notes"})
    with bench.serve() as saaga:
        saaga.call("create_presentation", output_path=str(deck), slides=slides)

    with bench.serve() as saaga:

        def set_notes() -> None:
            saaga.call("update_notes", pptx_path=str(deck), slide_number=100, notes_text="New", in_place=True)

        set_notes()
        copying = median_ms(lambda: copy_and_sync_twice(deck))
        bench.compare("Change one slide's notes", median_ms(set_notes), "two synced copies", copying, at_least=1 / 1.5)
        ours, theirs = in_turns_ms(
            lambda: saaga.call("read_slide_content", pptx_path=str(deck)), lambda: all_text(deck), 31
        )
        bench.compare("Read all text", ours, "python-pptx", theirs, at_least=10)
        bench.compare("Peak memory", saaga.memory_mib("VmHWM"), "the budget", 50, unit="MiB", at_least=1)

    bench.execute(bench.binary, "run", REPOSITORY / "examples/deck.json")
    arguments = json.dumps({"pptx_path": "review.pptx", "slide_numbers": [1]})
    ours = median_ms(lambda: bench.execute(bench.binary, "call", "render_slides", arguments, "--pictures", "pictures"))
    theirs = median_ms(lambda: bench.execute("soffice", "--headless", "--convert-to", "png", "review.pptx"))
    bench.compare("Draw one slide", ours, "LibreOffice", theirs, at_least=10)
