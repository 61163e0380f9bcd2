"""Prints the track names that the rpp package reads from a project, as JSON."""

import json
import sys
from pathlib import Path

import rpp

project = rpp.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
print(json.dumps([track.find("NAME")[1] for track in project.findall("TRACK")]))
