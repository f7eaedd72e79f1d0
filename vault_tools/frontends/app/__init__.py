"""The full-screen app behind `memory review` and `memory browse`. Only this package imports Textual."""
