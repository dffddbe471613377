"""The exchange of graphs with other programs."""

__all__: list[str] = []
