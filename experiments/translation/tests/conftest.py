import base64
import gzip

import pytest

ARTICLES = [
    "00databaseinfo\nMade up for these tests\n",
    "bag /bæg/ <n>\ntas\na container\n",
    "big <adj>\nbesar\nlarge\n",
    "book /bʊk/ <n>\nbuku, kitab 2.\nbound sheets\n 3.\npart of a work\n",
    "book <v>\n[[pesan|memesan]]\nto reserve\n",
    "child <n>\nanak\na young person\n",
    "go <v>\npergi\nto move away\n",
    "house <n>\n1. balai, rumah\nan abode\n2. wangsa, rumah 2.\na dynasty\n 3.\na family\n",
    "ice cream <n>\nes krim\na dessert\n",
    "Japan <pn>\nJepang\na country\n",
    "Mary <pn>\nMariam\nfemale given name\n",
    "school <n>\nsekolah\nwhere one learns\n",
    "white <adj>\nputih\na colour\n",
    "write <v>\nmenulis\nto form letters\n",
]


@pytest.fixture
def index(tmp_path):
    def digits(number):
        return base64.b64encode(number.to_bytes(3)).decode().lstrip("A") or "A"

    lines, start = [], 0
    for article in ARTICLES:
        headword, length = article.splitlines()[0].split(" /")[0].split(" <")[0], len(article.encode())
        lines.append(f"{headword.lower()}\t{digits(start)}\t{digits(length)}\n")
        start += length
    (tmp_path / "small.dict.dz").write_bytes(gzip.compress("".join(ARTICLES).encode()))
    (tmp_path / "small.index").write_text("".join(lines), "utf-8")
    return tmp_path / "small.index"
