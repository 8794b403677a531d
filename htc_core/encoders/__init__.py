"""Text encoders behind one interface, with their tokens, pooling and devices."""
