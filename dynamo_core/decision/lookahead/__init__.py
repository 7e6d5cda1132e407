"""What testing on is worth: simulate futures, learn when to stop, and price the result."""
