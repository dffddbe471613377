"""A wrapped command is still the same command."""

import shlex

from hypothesis import given
from hypothesis import strategies as st

from tfci.cli.dry_run import WIDTH, wrap_command


@given(st.lists(st.text("ab-=/ '\"\\#$é", max_size=16), min_size=1, max_size=40))
def test_wrapping_keeps_the_words_and_the_width(words):
    wrapped = wrap_command(shlex.join(words))
    assert shlex.split(wrapped.replace(" \\\n", "")) == words
    assert max(map(len, wrapped.splitlines())) <= WIDTH
