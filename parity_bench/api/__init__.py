"""The Python entry points. They share their runner with the commands."""
