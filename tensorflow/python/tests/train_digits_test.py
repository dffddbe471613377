import re
import runpy


def test_the_example_reaches_95_percent(capsys):
    runpy.run_path("examples/train_digits.py", run_name="__main__")
    assert float(re.search(r"test accuracy: (\S+)", capsys.readouterr().out)[1]) >= 0.95
