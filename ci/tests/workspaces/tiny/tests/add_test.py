import tiny


def test_add():
    assert tiny.add(2, 3) == 5
