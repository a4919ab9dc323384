"""The instructor's tools for writing, building and releasing labs."""

import sys

# nbformat loads jsonschema, which spends two seconds on this optional grammar for addresses. Notebooks hold none.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
