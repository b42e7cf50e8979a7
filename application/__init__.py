"""Use cases: they wait on ports, and leave every decision to the domain."""
