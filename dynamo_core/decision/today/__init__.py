"""What the system is worth if the test stops now: scores, merit and the terminal decisions' money."""
