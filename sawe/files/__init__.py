"""Opening, writing and checking files."""
