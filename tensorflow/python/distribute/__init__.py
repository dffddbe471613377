"""Clusters. core/cluster cuts graphs and runs their parts; this carries them between processes."""
