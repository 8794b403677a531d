"""The public Python names. Torch is imported only once a model is trained or loaded."""
