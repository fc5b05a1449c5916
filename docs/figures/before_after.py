"""Draw the README's picture, and print its plan. Run it from the repository's root."""

from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageDraw, ImageFont

import monet
from monet.web.examples import write_example

STYLE = "warm and retro"
WIDTH, GAP = 640, 8

if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        photo = write_example("mountain", Path(folder))
        result, styled = monet.retouch(photo), monet.retouch(photo, style=STYLE)
    print(result.plan)
    panels = {
        "Made flat on purpose": result.original.pixels,
        "After": result.pixels,
        f'With --style "{STYLE}"': styled.pixels,
    }
    height = round(WIDTH * result.pixels.shape[0] / result.pixels.shape[1])
    page = Image.new("RGB", (len(panels) * (WIDTH + GAP) - GAP, height), "white")
    draw, font = ImageDraw.Draw(page), ImageFont.load_default(28)
    for place, (label, pixels) in enumerate(panels.items()):
        left = place * (WIDTH + GAP)
        page.paste(Image.fromarray(pixels).resize((WIDTH, height), Image.Resampling.LANCZOS), (left, 0))
        draw.text((left + 16, height - 12), label, "white", font, anchor="ld")
    page.save("docs/images/before-after.jpg", quality=88)
