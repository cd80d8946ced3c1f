"""What every part needs: errors, limits, immutable records, files and threads."""
