"""The senses of a vocabulary: finding them, labelling text with them, and describing them."""
