"""Plans in other formats, on the way in and on the way out."""
