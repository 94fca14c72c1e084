"""Reading and editing file formats, with no knowledge of any program."""

from cfgctl.formats.dialect import Dialect
from cfgctl.formats.document import Document

__all__ = ["Dialect", "Document"]
