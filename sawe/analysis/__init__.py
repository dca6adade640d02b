"""What is built on tagged text."""
