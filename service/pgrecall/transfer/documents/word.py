"""A Word file as Markdown, by way of HTML."""

import io
import zipfile

import mammoth

from pgrecall.transfer.documents import Refusal, html

# What an old .doc and an encrypted .docx both begin with.
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_MOST_XML_MIB = 64
_CODE_STYLES = ("Code", "Source Code", "HTML Preformatted", "Preformatted Text", "macro")
_STYLES = [
    "p[style-name='Title'] => h1:fresh",
    "p[style-name^='List Bullet'] => ul > li:fresh",
    "p[style-name^='List Number'] => ol > li:fresh",
    *(f"p[style-name='{name}'] => pre:separator('\\n')" for name in _CODE_STYLES),
]


def to_markdown(data: bytes, encoding: str) -> str:
    if data.startswith(_COMPOUND_FILE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise Refusal("is encrypted. Save a copy without the password")
        raise Refusal("is encrypted, or in Word's old format. Save it as .docx, without a password")
    with zipfile.ZipFile(io.BytesIO(data)) as parts:
        unpacked = sum(part.file_size for part in parts.infolist() if part.filename.endswith((".xml", ".rels")))
    if unpacked > _MOST_XML_MIB << 20:
        raise Refusal(f"is too large: it would unpack to over {_MOST_XML_MIB} MiB of XML. Split it")
    converted = mammoth.convert_to_html(
        io.BytesIO(data),
        style_map="\n".join(_STYLES),
        include_embedded_style_map=False,
        external_file_access=False,
        convert_image=mammoth.images.img_element(lambda image: {}),  # It keeps the description, and opens nothing.
    )
    markdown = html.from_text(converted.value)
    if not markdown and "<img" in converted.value:
        raise Refusal("has only pictures, and may be scanned. Run OCR on it first")
    return markdown
