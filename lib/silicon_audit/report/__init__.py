"""The tables, figures and verdict sentences of each chapter."""
