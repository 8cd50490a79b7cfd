"""JSON and XML, read without touching anything outside the document and within a nesting limit."""

import io
import json
import re
import xml.sax
from typing import Any
from xml.sax.expatreader import ExpatParser
from xml.sax.saxutils import XMLGenerator
from xml.sax.xmlreader import AttributesImpl

from kg.errors import UserError
from kg.importers.documents import Document

MAX_NESTING = 100

XML_START = re.compile(r"\s*(?:<\?xml|<!--|<!DOCTYPE|<[\w.:-]+\s+[\w.:-]+\s*=|<plist>)")
JSON_START = re.compile(r'\s*(?:\[\s*)*(?:\{\s*["}]|\]\s*$)')


def too_deep(document: Document) -> UserError:
    return UserError(f"{document.name} nests more than {MAX_NESTING} deep. Flatten it.")


def read_json(document: Document) -> Any:
    """The document's value. JSON Lines, one value to a line, come back as a list."""
    decoder, text, values = json.JSONDecoder(), document.text.rstrip(), []
    position, gap = 0, re.compile(r"\S")
    try:
        while start := gap.search(text, position):
            value, position = decoder.raw_decode(text, start.start())
            values.append(value)
    except json.JSONDecodeError as error:
        raise UserError(
            f"{document.name}, line {error.lineno}: broken JSON ({error.msg}). Export it again."
        ) from None
    except ValueError:
        raise UserError(f"{document.name} holds a number too long to read. Correct it.") from None
    except RecursionError:
        raise too_deep(document) from None
    level: list[Any] = values
    for _ in range(MAX_NESTING):
        level = [
            child
            for value in level
            if isinstance(value, dict | list)
            for child in (value.values() if isinstance(value, dict) else value)
            if isinstance(child, dict | list)
        ]
    if level:
        raise too_deep(document)
    return values[0] if len(values) == 1 else values


class _Rewriter(XMLGenerator):
    def __init__(self, document: Document, out: io.StringIO) -> None:
        super().__init__(out, "utf-8")
        self._document, self._depth = document, 0

    def startElement(self, name: str, attrs: AttributesImpl) -> None:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise too_deep(self._document)
        super().startElement(name, attrs)

    def endElement(self, name: str) -> None:
        self._depth -= 1
        super().endElement(name)


class _Parser(ExpatParser):
    def external_entity_ref(self, context: Any, base: Any, sysid: Any, pubid: Any) -> int:
        """Pass over an outside DTD, as a plist names one; fail on an outside entity."""
        return int(context is None)


def plain_xml(document: Document) -> bytes:
    """The document in UTF-8, with its own entities written out and no DTD left.

    Expat refuses entities that expand without bound, and reads declarations in single quotes,
    which Oxigraph's parser does not.
    """
    out, parser = io.StringIO(), _Parser()
    parser.setContentHandler(_Rewriter(document, out))
    source = xml.sax.InputSource()
    source.setCharacterStream(io.StringIO(document.text.lstrip()))
    try:
        parser.parse(source)
    except xml.sax.SAXParseException as error:
        raise UserError(
            f"{document.name}, line {error.getLineNumber()}: XML that cannot be read "
            f"({error.getMessage()}). Correct it; entities from outside the file are never loaded."
        ) from None
    return out.getvalue().encode()
