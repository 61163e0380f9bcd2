"""Jobs whose project and request both grow with a size: what each starts from, and the one call that is timed."""

import random
import wave
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

Arguments = dict[str, Any]


@dataclass
class Case:
    """One call, on a project of these lines or after the calls in `before`."""

    tool: str
    arguments: Arguments
    project: list[str] = field(default_factory=list)
    before: list[tuple[str, Arguments]] = field(default_factory=list)

    def write(self, folder: Path) -> Path:
        """Writes the project and the recording that it plays, and gives the project's file."""
        with wave.open(str(folder / "take.wav"), "wb") as take:
            take.setparams((1, 2, 44_100, 0, "NONE", ""))
            take.writeframes(random.Random(1).randbytes(88_200))
        path = folder / "song.rpp"
        path.write_text(block('REAPER_PROJECT 0.1 "7.0" 0', "TEMPO 120 4 4", *self.project) + "\n")
        return path


@dataclass
class Job:
    """`make` gives the case of a size; `size` is the smaller of the two that are run."""

    title: str
    size: int
    make: Callable[[int], Case]


def block(head: str, *lines: str) -> str:
    return "\n".join([f"<{head}", *lines, ">"])


def audio(position: float, length: float) -> str:
    source = block("SOURCE WAVE", 'FILE "take.wav"')
    return block("ITEM", f"POSITION {position}", f"LENGTH {length}", "LOOP 1", "NAME take", source)


def midi(notes: int) -> str:
    """Sixteenth notes, four to a second."""
    events = [f"E 240 {status} {48 + note % 24:02x} 60" for note in range(notes) for status in (90, 80)]
    source = block("SOURCE MIDI", "HASDATA 1 960 QN", *events, "E 960 b0 7b 00", "IGNTEMPO 0 120 4 4")
    return block("ITEM", "POSITION 0", f"LENGTH {notes / 4}", "LOOP 0", "NAME part", source)


def envelope(points: int) -> str:
    """A point every second."""
    return block("VOLENV2", "ACT 1 -1", *(f"PT {time} {time % 7 / 8} 0" for time in range(points)))


def markers(count: int) -> list[str]:
    return [f"MARKER {number + 1} {number} mark 0" for number in range(count)]


def track(*lines: str, name: str = "track") -> str:
    return block("TRACK", f"NAME {name}", *lines)


def tracks(count: int, *lines: str) -> list[str]:
    return [track(*lines, name=f"track{index}") for index in range(count)]


def row(items: int) -> str:
    """A track with an item every three seconds."""
    return track(*(audio(3 * index, 2.5) for index in range(items)))


def shuffled(count: int) -> list[int]:
    return random.Random(1).sample(range(count), count)


def batch(tool: str, steps: list[Arguments], project: list[str]) -> Case:
    return Case("batch", {"calls": [{"tool": tool, "arguments": arguments} for arguments in steps]}, project)


def cuts(count: int, project: list[str]) -> Case:
    ranges = [{"start": 3 * cut + 0.6, "end": 3 * cut + 1.2} for cut in range(count)]
    return Case("cut_time_ranges", {"ranges": ranges}, project)


def notes_by_batch(count: int) -> Case:
    note = {"item_index": 0, "take_index": 0, "pitch": 84, "velocity": 90, "duration": 0.2}
    steps = [note | {"start_time": index / 4} for index in shuffled(count)]
    return batch("insert_midi_note", steps, [track(midi(count))])


def points_by_batch(count: int) -> Case:
    point = {"track_index": 0, "envelope_name": "Volume", "value": 0.5}
    steps = [point | {"time": index + 0.5} for index in shuffled(count)]
    return batch("insert_envelope_point", steps, [track(envelope(count))])


def markers_by_batch(count: int) -> Case:
    steps = [{"is_region": False, "position": index + 0.5, "name": "new"} for index in shuffled(count)]
    return batch("add_project_marker", steps, markers(count))


def tempo_changes(count: int, project: list[str]) -> Case:
    changes = [{"bar": bar + 1, "bpm": 80 + bar % 50} for bar in range(count)]
    return Case("edit_tempo_map", {"changes": changes}, project)


def bus(count: int) -> Case:
    return Case("create_bus", {"name": "Bus", "tracks": [f"track{index}" for index in range(count)]}, tracks(count))


def moves_in_time(count: int) -> Case:
    updates = [{"item": str(index), "position": 3 * place + 1} for index, place in enumerate(shuffled(count))]
    return Case("update_items", {"updates": updates}, [row(count)])


def moves_between_tracks(count: int) -> Case:
    updates = [{"item": str(index), "track": "other"} for index in shuffled(count)]
    return Case("update_items", {"updates": updates}, [row(count), track(name="other")])


def region_files(count: int) -> Case:
    regions = [f'MARKER {n + 1} {n} part{n} 1\nMARKER {n + 1} {n + 0.1} "" 1' for n in range(count)]
    project = [*regions, track(*(audio(index, 0.1) for index in range(count)))]
    return Case("render_project", {"bounds": "project_regions", "filename": "out/$region.wav"}, project)


def stems(count: int) -> Case:
    return Case("render_project", {"source": "stems", "filename": "out/$track.wav"}, tracks(count, audio(0, 0.1)))


def shape_edits(edits: list[Arguments]) -> Arguments:
    return {"pptx_path": "deck.pptx", "slide_number": 1, "edits": edits}


def shapes(edits: Callable[[int], list[Arguments]], count: int) -> Case:
    """The edits of a slide that has `count` shapes."""
    deck = ("create_presentation", {"output_path": "deck.pptx", "slides": [{"title": "Shapes"}]})
    return Case("edit_shapes", shape_edits(edits(count)), before=[deck, ("edit_shapes", shape_edits(boxes(count)))])


def boxes(count: int) -> list[Arguments]:
    box = {"add": "rect", "width": 0.2, "height": 0.1, "text": "Step"}
    return [box | {"name": f"box{index}", "x": index % 50 / 4, "y": index // 50 / 6} for index in range(count)]


def formats(count: int) -> list[Arguments]:
    # The slide's tree and its title come before the boxes.
    return [{"shape_id": index + 3, "fill": "#336699", "bold": True} for index in range(count)]


def connectors(count: int) -> list[Arguments]:
    return [{"add": "connector", "from": f"box{index}", "to": f"box{(index + 1) % count}"} for index in range(count)]


JOBS = [
    Job("Cuts in three long recordings", 100, lambda size: cuts(size, tracks(3, audio(0, 3 * size)))),
    Job("Cuts across as many items", 100, lambda size: cuts(size, [row(size)])),
    Job("Cuts across 3 envelope points each", 100, lambda size: cuts(size, [track(envelope(3 * size), audio(0, 3))])),
    Job("Cuts in a MIDI take, 12 notes apart", 100, lambda size: cuts(size, [track(midi(12 * size))])),
    Job("Notes by `batch`, among as many", 500, notes_by_batch),
    Job("Envelope points by `batch`, among as many", 500, points_by_batch),
    Job("Markers by `batch`, among as many", 500, markers_by_batch),
    Job("Tempo changes", 100, lambda size: tempo_changes(size, [])),
    Job(
        "Tempo changes that as many items, markers and points follow",
        100,
        lambda size: tempo_changes(size, [*markers(size), row(size), track(envelope(size))]),
    ),
    Job("Tracks sent to a new bus", 300, bus),
    Job("Items moved in time", 1000, moves_in_time),
    Job("Items moved to another track", 1000, moves_between_tracks),
    Job("Regions, each rendered to a file", 100, region_files),
    Job("Stems", 100, stems),
    Job("Shapes added, among as many", 200, partial(shapes, boxes)),
    Job("Shapes formatted", 200, partial(shapes, formats)),
    Job("Shapes connected", 200, partial(shapes, connectors)),
]
