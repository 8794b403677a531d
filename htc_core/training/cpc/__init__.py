"""Adapting an encoder to unlabelled documents with Contrastive Predictive Coding."""
