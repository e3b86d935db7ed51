"""Any one roll, written in the config."""
