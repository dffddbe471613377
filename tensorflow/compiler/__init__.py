"""There is no compiler. Keras imports one op from here."""
