"""Long tasks: the plan, the rules for changing it, and the cycle that works through it."""
