"""What a turn and a run have in common: effects, a budget, asking a model, and the record of writes."""
