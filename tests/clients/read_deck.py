"""Prints what python-pptx and openpyxl find in a deck, slide by slide."""

import io
import json
import sys
from collections.abc import Iterator
from typing import Any

import openpyxl
import pptx


def leaves(shapes: Any) -> Iterator[Any]:
    for shape in shapes:
        yield from leaves(shape.shapes) if hasattr(shape, "shapes") else [shape]


def read_chart(chart: Any) -> dict[str, list[list[object]]]:
    """Each series' name and values: as cached, and in the cells that it names."""
    is_linked = any(link.is_external for link in chart.part.rels.values())
    part = None if is_linked else chart.part.chart_workbook.xlsx_part
    book = openpyxl.load_workbook(io.BytesIO(part.blob)) if part and part.partname.endswith(".xlsx") else None

    def cells(formula: str) -> list[object]:
        sheet, _, area = formula.replace("$", "").rpartition("!")
        if book is None or sheet.strip("'") not in book:
            return []
        return [cell.value for row in book[sheet.strip("'")][area if ":" in area else f"{area}:{area}"] for cell in row]

    cache, workbook = [], []
    for series in chart._chartSpace.xpath(".//c:ser"):
        numbers = [float(text) for text in series.xpath("(c:val|c:yVal)//c:v/text()")]
        cache.append([*series.xpath("c:tx//c:v/text()"), *numbers])
        values = [value for formula in series.xpath("(c:tx|c:val|c:yVal)//c:f/text()") for value in cells(formula)]
        workbook.append([float(value) if isinstance(value, int) else value for value in values])
    return {"cache": cache, "workbook": workbook}


def read_slide(slide: Any) -> dict[str, object]:
    shapes = list(leaves(slide.shapes))
    tables = [shape.table for shape in shapes if getattr(shape, "has_table", False)]
    pictures = slide.element.xpath(".//p:pic/p:blipFill/a:blip/@r:embed")
    notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
    return {
        "layout": slide.slide_layout.name,
        "hidden": slide.element.get("show") == "0",
        "notes": notes.text if notes is not None else "",
        "texts": [shape.text_frame.text for shape in shapes if shape.has_text_frame],
        "tables": [[[cell.text for cell in row.cells] for row in table.rows] for table in tables],
        "charts": [read_chart(shape.chart) for shape in shapes if getattr(shape, "has_chart", False)],
        "images": [len(slide.part.related_part(link).blob) for link in pictures if link in slide.part.rels],
    }


print(json.dumps([read_slide(slide) for slide in pptx.Presentation(sys.argv[1]).slides], default=str))
