"""Estimators and decision rules. They know arrays and tables, not models."""
