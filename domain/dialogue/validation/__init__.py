"""Whether a plan can be carried out."""
