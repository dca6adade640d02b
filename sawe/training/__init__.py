"""Passes of gradient descent over a numbered corpus."""
