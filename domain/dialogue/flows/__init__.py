"""Carrying out tasks: commands change the stack of runs, and the runner takes the top one forward."""
