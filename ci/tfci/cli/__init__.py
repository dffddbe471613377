"""Parses arguments, runs pipelines, prints, and turns errors into exit statuses."""
