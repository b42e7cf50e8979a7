"""The use cases of an agent or a solver, and the driver that they share."""
