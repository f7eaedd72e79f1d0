import io
import sys
import zlib

import docx
import pytest


def pdf(words):
    stream = zlib.compress(f"BT /F 12 Tf 10 10 Td ({words}) Tj ET".encode())
    font = b"<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 99]/Contents 4 0 R/Resources%b>>" % font,
        b"<</Filter/FlateDecode/Length %d>>\nstream\n%b\nendstream" % (len(stream), stream),
    ]
    body, table = b"%PDF-1.4\n", b"xref\n0 5\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%b\nendobj\n" % (number, content)
    return body + table + b"trailer\n<</Size 5/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n" % len(body)


def word(words):
    document, file = docx.Document(), io.BytesIO()
    document.add_table(1, 1).cell(0, 0).text = words
    document.save(file)
    return file.getvalue()


KINDS = pytest.mark.parametrize(("name", "make"), [("a.txt", str.encode), ("a.pdf", pdf), ("a.docx", word)])


@KINDS
def test_the_original_is_kept_and_its_text_is_found(memory, vault, source, name, make):
    file = source({name: make("The numbat eats termites")})
    memory.import_(file)
    assert (vault / "imports/shop" / name).read_bytes() == file.read_bytes()
    assert memory.search("numbat").hits[0].path == f"imports/shop/{name}.md"
    assert memory.import_(file).unchanged == 1


@KINDS
def test_an_original_with_a_secret_is_not_archived(memory, vault, source, token, everything, name, make):
    result = memory.import_(source({name: make(f"numbat {token}")}))
    assert "secret" in result.skipped[0].reason
    assert [file.name for file in (vault / "imports/shop").iterdir()] == [f"{name}.md"]
    assert token.lower() not in everything()


def test_a_secret_among_binary_bytes_is_found(memory, vault, source, token):
    assert memory.import_(source({"core.bin": b"\0\xff" * 50 + token.encode() + b"\0"})).skipped
    assert not (vault / "imports/shop/core.bin").exists()


def test_without_the_extra_a_document_is_kept_and_read_later(memory, home, source, token, monkeypatch):
    source({"a.pdf": pdf("numbat"), "b.docx": word(token)})
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "pypdf", None)
        patch.setitem(sys.modules, "docx", None)
        result = memory.import_(home / "in")
    assert "--extra documents" in result.warnings[0]
    assert [skipped.item for skipped in result.skipped] == ["~/in/b.docx (the original)"]
    assert memory.import_(home / "in").updated == 2
    assert memory.search("numbat").hits


def test_an_original_is_updated_unless_it_was_edited(memory, vault, source):
    memory.import_(source({"a.bin": b"\0\1one"}))
    assert memory.import_(source({"a.bin": b"\0\1two"})).updated == 1
    assert (vault / "imports/shop/a.bin").read_bytes() == b"\0\1two"
    (vault / "imports/shop/a.bin").write_bytes(b"mine")
    assert "edited by hand" in memory.import_(source({"a.bin": b"\0\1three"})).skipped[0].reason
    assert (vault / "imports/shop/a.bin").read_bytes() == b"mine"
