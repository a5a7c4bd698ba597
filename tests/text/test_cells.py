import zlib

from spacy_ensemble.text.cells import hash_cells


def hashed(*cells):
    return [zlib.crc32(cell.encode(errors="surrogatepass")) >> 1 for cell in cells]


def test_cells_have_the_hashes_that_stored_models_know():
    found = hash_cells(["NOUN\t\tışık", "\ud800\t🙂\tÿ"], 3)
    assert found.tolist() == [hashed("NOUN", "", "ışık"), hashed("\ud800", "🙂", "ÿ")]


def test_a_row_of_another_width_leaves_the_others_alone():
    found = hash_cells(["a\tb\tc", "", "d\te"], 2)
    assert found.tolist() == [hashed("a", "b\tc"), hashed("", ""), hashed("d", "e")]
