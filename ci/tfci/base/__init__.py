"""What every layer uses: errors, findings, files, processes and secrets."""
