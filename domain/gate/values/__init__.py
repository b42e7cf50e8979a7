"""What the gate gives back, and the policy that decides what comes next."""
