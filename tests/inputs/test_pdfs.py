import io
import subprocess
from pathlib import Path

import numpy as np
import pikepdf
import pypdfium2 as pdfium
import pytest
from pikepdf import Array, Dictionary, Name
from PIL import ExifTags, Image, ImageOps

import flatleaf
from flatleaf import InputError, OutputError
from flatleaf.inputs import open_input
from harness import SAMPLE, needs
from staged import printed

LINES = ["The ferry leaves the north pier", "Tickets cost 12.50 for adults", "Children travel free"]
SHEET = printed(LINES, (800, 500))


def scanned(sheet=SHEET):
    """A PDF of one scanned page, with two pixels to a point."""
    file = io.BytesIO()
    sheet.save(file, "PDF", resolution=144, quality=90)
    return pikepdf.open(file)


def typeset(page, text, mode=0):
    font = Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Helvetica)
    page.add_resource(font, Name.Font, Name.F1)
    page.contents_add(f"\nq BT {mode} Tr /F1 14 Tf 30 30 Td ({text}) Tj ET Q".encode())


def mixed():
    pdf = scanned()
    typeset(pdf.add_blank_page(page_size=(300, 200)), "Born digital")
    return pdf


def texts(path, **options):
    pages = pdfium.PdfDocument(path, **options)
    return [" ".join(page.get_textpage().get_text_range().split()) for page in pages]


def rendered(path, index=0):
    return pdfium.PdfDocument(path)[index].render(2, rev_byteorder=True).to_numpy().copy()


def searchable(name, **options):
    flatleaf.scan(name, "searchable", **options).save("out.pdf", overwrite=True)
    return "out.pdf"


def test_a_scan_is_read_and_a_page_with_text_is_kept_as_it_is(here):
    mixed().save("in.pdf")
    document = flatleaf.scan("in.pdf")
    document.save("out.pdf")
    assert texts("out.pdf") == [" ".join(LINES), "Born digital"]
    assert document.pages[1].text == "Born digital"
    assert {line.reader for line in document.pages[1].lines} == {"pdf"}
    with pikepdf.open("out.pdf") as pdf:
        assert [list(page.mediabox) for page in pdf.pages] == [[0, 0, 400, 250], [0, 0, 300, 200]]
        assert "/XObject" not in pdf.pages[1].Resources
        assert not pdf.open_metadata().pdfa_status


def test_the_words_of_a_page_with_text_lie_on_their_ink(here):
    pdf = mixed()
    pdf.pages[1].Rotate = 90
    pdf.save("in.pdf")
    (page,) = flatleaf.scan("in.pdf", pages="2", dpi=144).pages
    ink = np.argwhere(page.pixels.min(2) < 128)[:, ::-1]
    quad = np.array(page.lines[0].quad)
    assert np.abs([quad.min(0) - ink.min(0), quad.max(0) - ink.max(0)]).max() < 10
    assert quad[1, 1] > quad[0, 1] + 100


def test_a_password(here):
    mixed().save("in.pdf", encryption=pikepdf.Encryption(user="secret", owner="other"))
    with pytest.raises(InputError, match="needs a password"):
        flatleaf.scan("in.pdf")
    with pytest.raises(InputError, match="password does not open"):
        flatleaf.scan("in.pdf", password="guess")
    assert texts(searchable("in.pdf", password="secret"), password="secret")[0] == " ".join(LINES)
    with pytest.raises(pikepdf.PasswordError):
        pikepdf.open("out.pdf")


@pytest.mark.parametrize("linearize", [False, True])
def test_a_truncated_pdf_is_refused(here, linearize):
    mixed().save("in.pdf", linearize=linearize)
    with pytest.raises(InputError, match="truncated"):
        open_input(Path("in.pdf").read_bytes()[:-300])


def test_searchable_keeps_pictures_bookmarks_links_and_forms(here):
    pdf = mixed()
    first, second = pdf.pages
    link = Dictionary(Subtype=Name.Link, Rect=[0, 0, 9, 9], Dest=[second.obj, Name.Fit])
    field = Dictionary(Subtype=Name.Widget, FT=Name.Tx, T="name", V="Ada", Rect=[0, 0, 1, 1])
    first.Annots = Array(map(pdf.make_indirect, (link, field)))
    pdf.Root.AcroForm = Dictionary(Fields=[first.Annots[1]])
    with pdf.open_outline() as outline:
        outline.root.append(pikepdf.OutlineItem("Second", 1))
    pdf.save("in.pdf")
    assert texts(searchable("in.pdf")) == [" ".join(LINES), "Born digital"]
    assert np.array_equal(rendered("out.pdf"), rendered("in.pdf"))
    with pikepdf.open("out.pdf") as out:
        picture = out.pages[0].Resources.XObject.image
        assert picture.read_raw_bytes() == first.Resources.XObject.image.read_raw_bytes()
        assert out.open_outline().root[0].title == "Second"
        assert out.pages[0].Annots[0].Dest[0].objgen == out.pages[1].objgen
        assert out.Root.AcroForm.Fields[0].V == "Ada"


@needs("qpdf")
@pytest.mark.parametrize("pipeline", ["default", "searchable"])
def test_several_inputs_make_one_sound_pdf(here, pipeline):
    pdf = mixed()
    link = Dictionary(Subtype=Name.Link, Rect=[0, 0, 9.5, 9], Dest=[pdf.pages[0].obj, Name.Fit])
    pdf.pages[1].Annots = [link]
    pdf.save("in.pdf")
    flatleaf.scan([SHEET, "in.pdf", "in.pdf"], pipeline).save("out.pdf")
    assert [text[:4] for text in texts("out.pdf")] == ["The ", "The ", "Born", "The ", "Born"]
    subprocess.run(["qpdf", "--check", "out.pdf"], check=True, capture_output=True)


@pytest.mark.parametrize(("turn", "rotate"), [(4, 0), (90, 90), (180, 0)])
def test_searchable_text_lies_on_the_ink_of_a_turned_page(here, turn, rotate):
    pdf = scanned(SHEET.rotate(turn, Image.Resampling.BICUBIC, expand=True, fillcolor="white"))
    pdf.pages[0].Rotate = rotate
    pdf.pages[0].CropBox = [10, 10, *pdf.pages[0].mediabox.as_list()[2:]]
    pdf.save("in.pdf")
    text = pdfium.PdfDocument(searchable("in.pdf"))[0].get_textpage()
    start, count = text.search("Tickets").get_next()
    left, bottom, right, top = text.get_charbox(start + count // 2)
    height = float(pdf.pages[0].mediabox[3])
    x, y = left + right, 2 * height - top - bottom
    # Where that letter was printed, turned as the sheet was.
    dot = Image.new("L", SHEET.size)
    dot.paste(255, (122, 138, 126, 142))
    expected = np.argwhere(np.asarray(dot.rotate(turn, expand=True))).mean(0)[::-1]
    assert np.abs(expected - (x, y)).max() < 16


def test_an_earlier_ocr_layer_is_kept_unless_it_is_to_be_redone(here):
    pdf = scanned()
    typeset(pdf.pages[0], "Tbe fcrry", mode=3)
    pdf.save("in.pdf")
    assert texts(searchable("in.pdf")) == ["Tbe fcrry"]
    assert texts(searchable("in.pdf", redo_ocr=True)) == [" ".join(LINES)]
    Path("out.pdf").rename("ours.pdf")
    assert texts(searchable("ours.pdf", redo_ocr=True)) == [" ".join(LINES)]


def test_a_stamp_on_a_scan_does_not_stop_the_reading_and_is_not_read_twice(here):
    pdf = scanned()
    typeset(pdf.pages[0], "Received today")
    pdf.save("in.pdf")
    assert sorted(texts(searchable("in.pdf"))[0].split()) == sorted(
        " ".join([*LINES, "Received today"]).split()
    )


def test_searchable_declines_a_signed_file(here):
    pdf = scanned()
    signature = Dictionary(Type=Name.Sig, ByteRange=[0, 1, 2, 3], Contents=b"\0")
    field = pdf.make_indirect(Dictionary(FT=Name.Sig, T="signed", V=signature))
    pdf.Root.AcroForm = Dictionary(Fields=[field], SigFlags=3)
    pdf.save("in.pdf")
    with pytest.raises(OutputError, match="in.pdf is signed"):
        searchable("in.pdf")
    assert not Path("out.pdf").exists()


@pytest.mark.parametrize("orientation", range(1, 9))
def test_searchable_holds_a_jpeg_as_it_is_but_for_its_metadata(here, orientation):
    exif = Image.Exif()
    exif.update({ExifTags.Base.Orientation: orientation, ExifTags.Base.Model: "Secretphone"})
    SHEET.save("in.jpg", exif=exif, dpi=(144, 144))
    data = Path(searchable("in.jpg", overrides=["layout=[]", "rectify=[]"])).read_bytes()
    assert b"Secretphone" not in data
    assert Path("in.jpg").read_bytes().partition(b"\xff\xda")[2] in data
    upright = np.asarray(ImageOps.exif_transpose(Image.open("in.jpg")), int)
    assert np.abs(rendered("out.pdf") - upright).mean() < 1


@pytest.mark.parametrize("turn", [0, 7, 90])
def test_a_page_keeps_its_size_though_it_is_crooked_or_a_photo(here, turn):
    crooked = printed(LINES * 3, (800, 560)).rotate(turn, expand=turn == 90, fillcolor="white")
    for sheet, size in (crooked, (400, 280)), (Image.open(SAMPLE), (750, 1000)):
        scanned(sheet).save("in.pdf")
        flatleaf.scan("in.pdf", "clean").save("out.pdf", overwrite=True)
        assert pdfium.PdfDocument("out.pdf")[0].get_size() == size
