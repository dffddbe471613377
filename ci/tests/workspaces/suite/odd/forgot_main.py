def test_never_called():
    raise AssertionError
