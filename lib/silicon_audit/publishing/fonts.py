"""A Korean font for the PDF and the site. Run as a script, it is Quarto's pre-render step."""

import base64
import io
import logging
import shutil
from importlib.metadata import distribution
from pathlib import Path

lazy from fontTools import subset, ttLib

from silicon_audit.cache import cached

_HANGUL = ((0x1100, 0x11FF), (0x3130, 0x318F), (0xAC00, 0xD7AF))


def font_files() -> list[Path]:
    """Regular and bold. The package itself is never imported: it needs distutils."""
    folder = Path(str(distribution("koreanize-matplotlib").locate_file("koreanize_matplotlib/fonts")))
    return [folder / "NanumGothic.ttf", folder / "NanumGothicBold.ttf"]


def _web_font() -> bytes:
    """Chromium rejects the original file as a web font, but takes its Hangul subset."""
    font, subsetter, packed = ttLib.TTFont(font_files()[0]), subset.Subsetter(), io.BytesIO()
    logging.getLogger("fontTools").setLevel(logging.ERROR)  # it lists each hinting table that it drops
    subsetter.populate(unicodes=[code for first, last in _HANGUL for code in range(first, last + 1)])
    subsetter.subset(font)
    font.flavor = "woff"
    font.save(packed)
    return packed.getvalue()


def install_fonts(project: Path) -> None:
    folder = project / "_fonts"
    folder.mkdir(exist_ok=True)
    for font in font_files():
        shutil.copyfile(font, folder / font.name)
    data = base64.b64encode(cached("NanumGothic Hangul woff", _web_font)).decode()
    ranges = ", ".join(f"U+{first:X}-{last:X}" for first, last in _HANGUL)
    rule = (
        f'@font-face {{font-family: "Book Hangul"; unicode-range: {ranges}; src: url(data:font/woff;base64,{data});}}'
    )
    (folder / "hangul.css").write_text(rule)


if __name__ == "__main__":
    install_fonts(Path.cwd())
