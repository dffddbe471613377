"""Clusters. The runtime has their protocol, whose bytes this carries between processes."""
