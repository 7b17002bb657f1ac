"""The commands. Each imports what it needs, so that help and refusals are quick."""
