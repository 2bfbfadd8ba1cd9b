"""Helpers that write a user's file and read it."""

import zipfile
from xml.sax.saxutils import escape

import pytest

from occamlab.reading import read_own


def saved(folder, content, name="table.csv"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def rows_of(table):
    """Every row as a list, with its label last and None for a missing value."""
    frame = table.features.assign(_label=table.labels).astype(object)
    return frame.where(frame.notna(), None).to_numpy().tolist()


def read_rows(path, label="kind", **keys):
    return rows_of(read_own(path, label=label, **keys)[0])


def message_for(path, label="kind", **keys):
    with pytest.raises(ValueError) as caught:
        read_own(path, label=label, **keys)
    return str(caught.value)


def write_ods(path, rows, more_xml=""):
    """As LibreOffice saves it, with empty cells and rows repeated to the sheet's edges.

    A cell merged down is a pair of its text and its height, with None in the cells below it.
    """

    def cell(value):
        if value is None:
            return "<table:covered-table-cell/>"
        if isinstance(value, tuple):
            value, span = value
            kind = f'office:value-type="string" table:number-rows-spanned="{span}"'
        elif isinstance(value, str):
            kind = 'office:value-type="string"'
        else:
            kind = f'office:value-type="float" office:value="{value}"'
        return f"<table:table-cell {kind}><text:p>{escape(str(value))}</text:p></table:table-cell>"

    edge = '<table:table-cell table:number-columns-repeated="1000"/></table:table-row>'
    body = "".join(f"<table:table-row>{''.join(map(cell, row))}{edge}" for row in rows)
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "manifest")
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", f"<manifest:manifest {spaces}/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Sheet1">{body}'
            f'<table:table-row table:number-rows-repeated="1048000">{edge}{more_xml}'
            "</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    return path
