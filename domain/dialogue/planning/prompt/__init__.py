"""What a planning model is told, and the form that its reply must have."""
