"""From files and token lists to numbered tokens."""
