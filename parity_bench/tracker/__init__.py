"""The tracker: the one place that talks to MLflow."""
