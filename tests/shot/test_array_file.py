import io

import numpy as np
import pytest

from segengine.shot import array_file

ARRAYS = {
    "scalar": np.array(True),
    "empty": np.empty((0, 6), np.int64),
    "strided": np.arange(70, dtype=np.float16).reshape(7, 10)[::2, 1:],
}


def stored():
    file = io.BytesIO()
    array_file.write(file, ARRAYS, checked=True)
    return np.frombuffer(file.getvalue(), np.uint8).copy()


def test_arrays_come_back_as_they_were():
    found = array_file.read(stored())
    assert list(found) == list(ARRAYS)
    for name, array in ARRAYS.items():
        np.testing.assert_array_equal(found[name], array, strict=True)


@pytest.mark.parametrize("length", [0, 10, 130, -70])
def test_a_file_that_is_cut_off_is_noticed(length):
    with pytest.raises(ValueError):
        array_file.read(stored()[:length])


def test_a_changed_byte_is_noticed():
    data = stored()
    data[-100] ^= 1
    with pytest.raises(ValueError, match="strided is damaged"):
        array_file.read(data)
