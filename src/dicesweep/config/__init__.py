"""From a YAML file, or a Python mapping, to validated studies and plot specs."""
