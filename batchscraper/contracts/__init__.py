"""What one good row is: a schema and rules."""
