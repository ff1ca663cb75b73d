"""The values of a filled-in PDF form, each with its label."""

import ctypes
from collections.abc import Callable
from typing import Any

import pypdfium2
from pypdfium2 import raw

from batchscraper.extract.documents.converted import printable

_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_HIDDEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_LABEL_WIDTH = 250  # points


def form_values(page: pypdfium2.PdfPage, text: pypdfium2.PdfTextPage) -> str:
    """A Markdown list of the page's filled fields and ticked boxes."""
    count = raw.FPDFPage_GetAnnotCount(page)
    annotations = [raw.FPDFPage_GetAnnot(page, index) for index in range(count)]
    try:
        widgets = [
            (each, _rectangle(each))
            for each in annotations
            if raw.FPDFAnnot_GetSubtype(each) == raw.FPDF_ANNOT_WIDGET
            and not raw.FPDFAnnot_GetFlags(each) & _HIDDEN
        ]
        boxes = [box for _, box in widgets]
        items = (_item(page.formenv, widget, box, boxes, text) for widget, box in widgets)
        return "\n".join(dict.fromkeys(filter(None, items)))
    finally:
        for each in annotations:
            raw.FPDFPage_CloseAnnot(each)


def _item(form: Any, widget: Any, box: Any, boxes: list[Any], text: pypdfium2.PdfTextPage) -> str:
    is_box = raw.FPDFAnnot_GetFormFieldType(form, widget) in _BOXES
    value = _string(raw.FPDFAnnot_GetFormFieldValue, form, widget)
    if not value or (is_box and not raw.FPDFAnnot_IsChecked(form, widget)):
        return ""
    tooltip = _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, widget)
    name = _string(raw.FPDFAnnot_GetFormFieldName, form, widget)
    # A label stands on the field's line, and reaches no further than the next field.
    beside = [other for other in boxes if other.bottom < (box.bottom + box.top) / 2 < other.top]
    left = max([box.left - _LABEL_WIDTH, *(o.right for o in beside if o.right <= box.left)])
    right = min([box.right + _LABEL_WIDTH, *(o.left for o in beside if o.left >= box.right)])
    before = _one_line(text.get_text_bounded(left, box.bottom, box.left, box.top))
    if is_box:
        after = _one_line(text.get_text_bounded(box.right, box.bottom, right, box.top))
        return f"- [x] {': '.join(dict.fromkeys(filter(None, [tooltip, after or before]))) or name}"
    return f"- {(tooltip or before).rstrip(':._ ') or name}: {value}"


def _rectangle(annotation: Any) -> Any:
    box = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, box)
    return box


def _string(getter: Callable[..., int], form: Any, widget: Any) -> str:
    size = getter(form, widget, None, 0)
    buffer = ctypes.create_string_buffer(size)
    getter(form, widget, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return _one_line(buffer.raw.decode("utf-16-le", "replace"))


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))
