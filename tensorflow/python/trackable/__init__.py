"""The classes of tracking that Keras derives from, or imports by these paths."""
