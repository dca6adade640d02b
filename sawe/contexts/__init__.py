"""Turns the words around a use of a word into one vector, its instance context embedding (ICE)."""
