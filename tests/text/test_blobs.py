import base64
import random

import pytest

from hardwon.capture.clean_prose import plain

DATA = random.Random(7).randbytes(9000)


@pytest.mark.parametrize(
    ("blob", "notice"),
    [
        (f"data:image/webp;base64,{base64.b64encode(DATA[:400]).decode()}", "[image/webp left out]"),
        ("data:image/svg+xml;charset=utf-8," + "%3Cpath%20d%3D%22M0%22" * 20, "[image/svg+xml left out]"),
        (base64.urlsafe_b64encode(DATA).decode(), "[encoded data left out]"),
        (base64.encodebytes(DATA[:5700]).decode().strip().replace("\n", "\r\n"), "[encoded data left out]"),
        (DATA.hex(), "[encoded data left out]"),
    ],
    ids=["image", "svg", "one line", "wrapped", "hex"],
)
def test_a_blob_is_left_out_and_the_words_around_it_stay(blob, notice):
    assert plain(f'Why is "{blob}" blurred?') == f'Why is "{notice}" blurred?'


def test_hashes_paths_and_talk_of_data_urls_stay():
    text = f"Use data:image/png;base64,... for icons. {DATA[:32].hex()} is in {'deep/' * 30}x.py. " * 30 + "Done."
    assert plain(text) == text
