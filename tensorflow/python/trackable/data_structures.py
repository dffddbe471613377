"""The classes that a restore may put in the place of a list or a dict. Keras looks into them."""

from tensorflow.python.checkpoint import containers

ListWrapper = containers._class_for(list)
_DictWrapper = containers._class_for(dict)
