"""Pure rules: values in and out, with no disk, clock or terminal."""
