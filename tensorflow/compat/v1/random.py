"""Random numbers."""

from tensorflow.compat._names import offer as _offer

__all__, __getattr__, __dir__ = _offer(
    __name__,
    {
        "tensorflow.random": """
            Algorithm Generator categorical create_rng_state experimental fold_in
            get_global_generator normal set_global_generator set_random_seed=set_seed shuffle split
            stateless_categorical stateless_normal stateless_truncated_normal stateless_uniform
            truncated_normal uniform
        """,
    },
)
