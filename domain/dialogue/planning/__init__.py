"""From a message to a `TurnPlan`: by rules, by examples or by a model."""
