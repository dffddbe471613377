"""The classes of what `tf.function` and `get_concrete_function` return."""

from tensorflow.python.eager.concrete_function import ConcreteFunction as ConcreteFunction
from tensorflow.python.eager.function import Function as _Function

GenericFunction = PolymorphicFunction = _Function

# In TensorFlow these are abstract bases, with other members, so the API's list leaves them out.
__all__: list[str] = []
