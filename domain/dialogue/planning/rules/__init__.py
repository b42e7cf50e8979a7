"""Rules that turn what a customer typed or tapped into a plan, for any bot, with no model."""
