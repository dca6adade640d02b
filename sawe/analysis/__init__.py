"""What is built on tagged text: senses by group, and vectors of documents."""
