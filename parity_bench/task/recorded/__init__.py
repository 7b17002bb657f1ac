"""Readers for files of recorded signals. `files.read_recordings` is the way in."""
