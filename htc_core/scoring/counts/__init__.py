"""How many texts each label has, from answers, a model's probabilities and a random sample."""
