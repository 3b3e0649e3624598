"""Scripts that fit every weight in `src/earmark/weights/`. Run them from the project's root with `python -m`."""
