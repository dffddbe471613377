"""SavedModels: folders with a graph, its variables and its files."""
