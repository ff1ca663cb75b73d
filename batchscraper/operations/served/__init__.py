"""What callers of the service can do, and the upkeep of the folder that they share."""
