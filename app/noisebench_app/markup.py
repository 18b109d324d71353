"""Tables as Qt's rich text. Every cell is escaped, so users' text stays text."""

import html

from noisebench_app.summary import Table

_GRAY = "#808080"  # Reads on light and on dark.
# A table's borders lie outside its width, so one of 100% would scroll sideways.
_WIDTH = "99%"
_CELL = "padding: 2px 10px 2px 0; border-bottom: 1px solid rgba(133, 133, 133, 0.3);"


def html_table(table: Table) -> str:
    header = "".join(f"<th align='left'>{text(cell)}</th>" for cell in table.header)
    rows = "".join(
        f"<tr><td class='name'>{text(name)}</td>"
        + "".join(f"<td>{text(cell)}</td>" for cell in cells)
        + "</tr>"
        for name, *cells in table.rows
    )
    grid = (
        f"<style>td, th {{ {_CELL} }} .name {{ white-space: pre; }}</style>"
        f"<table width='{_WIDTH}' style='border-collapse:collapse'>"
        f"{header and f'<tr>{header}</tr>'}{rows}</table>"
    )
    notes = "".join(
        f"<p style='color:{_GRAY}; margin:3px 0'>{text(note)}</p>" for note in table.notes
    )
    return f"<h4 style='margin:14px 0 4px 0'>{text(table.title)}</h4>{grid if rows else ''}{notes}"


def text(plain: str) -> str:
    return html.escape(plain).replace("\n", "<br>").replace("± ", "±&nbsp;")
